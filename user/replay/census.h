/*
 * A record for each source, in a fixed amount of memory. Once there are too many, a rule keeps a
 * fair sample of its sources, chosen by their keys.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shared/terms.h"

/* What one bucket would need to pass every packet. */
struct demand {
	uint64_t word[WEIR_UNITS]; /* as in bucket.h, under the largest burst there is */
	int64_t peak[WEIR_UNITS];  /* the burst needed so far, in parts of tokens */
};

struct census_entry {
	uint64_t key;
	uint32_t rule;
	bool is_used;
	struct demand demand;
};

struct census_rule {
	uint32_t count;    /* of its sources in the sample */
	uint8_t thinnings; /* each halves the share of sources that are sampled */
};

/* Starts with only `on_leave` and `context` set. */
struct census {
	/* Told of each entry that is thinned out. */
	void (*on_leave)(const struct census_entry *entry, void *context);
	void *context;
	struct census_entry *entries;
	size_t count;
	struct census_rule *rules;
	uint32_t rule_count;
};

/* False when out of memory. */
bool census_start(struct census *census, uint32_t rule_count);
void census_free(struct census *census);

/* Adds the source if it is new. NULL if it is not in the sample. */
struct demand *census_find(struct census *census, uint32_t rule, uint64_t key);

/* Puts the `count` entries first, by rule and then by peak. Nothing can be found afterwards. */
void census_sort(struct census *census, enum weir_unit unit);
