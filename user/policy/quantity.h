/* Numbers with units: rates, sizes and times. format.h writes them. */
#pragma once

#include "policy/rule.h"

/* Whether all of `word` is a number up to `most`: decimal, or hexadecimal after 0x. */
bool number_scan(const char *word, uint32_t most, uint32_t *number);

struct written_rate {
	enum weir_unit unit;
	uint64_t amount;
	uint64_t period_ns;
	bool stretched; /* the period is a multiple of the one written, to make the amount whole */
};

int rate_parse(const char *word, struct written_rate *rate, struct error *error);
int burst_parse(const char *word, enum weir_unit unit, uint64_t *burst, struct error *error);
/* To the microsecond, from 1 ms to WEIR_MAX_TIME_NS. */
int time_parse(const char *word, uint64_t *ns, struct error *error);
