/* Rates, from the difference between one reading of an engine and the last. */
#pragma once

#include "kernel/readings.h"

#define HISTORY_LENGTH 512

enum row_kind {
	ROW_SOURCE,
	ROW_TOTAL, /* all that a rule with a total covers */
	ROW_BLOCK, /* all that a block rule covers */
};

struct row {
	uint64_t key;
	struct weir_count offered_so_far;
	struct weir_count passed_so_far;
	uint64_t drops;
	uint64_t ban_left_ns;
	float offered[WEIR_UNITS]; /* packets and bytes a second */
	float passed[WEIR_UNITS];  /* within the limit */
	float fill;
	uint32_t rule;
	struct prefix address; /* of a source */
	uint8_t kind;          /* enum row_kind */
};

struct rows {
	struct row *at;
	uint32_t *index; /* by key: positions in `at`, plus one */
	uint32_t count;
	uint32_t capacity; /* a power of two; the index has twice as many slots */
};

struct verdict_rates {
	double of[WEIR_VERDICTS][WEIR_UNITS];
};

/* Starts all zero. */
struct sample {
	uint64_t monotonic_ns;
	uint64_t unix_ns;
	double seconds; /* since the last; 0 in the first, whose rates are all 0 */
	struct interface_reading interface;
	struct verdict_rates rates[WEIR_DIRECTIONS];
	struct verdict_rates history[HISTORY_LENGTH]; /* both directions together, newest first */
	size_t history_count;
	struct rows rows;
	struct rows earlier;
	bool out_of_memory;
};

/* `is_new_policy` says that the rules are not numbered as they were in the last sample. */
int sample_take(struct sample *sample, const struct engine *engine, bool is_new_policy,
                struct error *error);
void sample_free(struct sample *sample);
