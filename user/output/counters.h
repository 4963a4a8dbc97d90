/* Counters and bucket levels, as every report shows them. */
#pragma once

#include "kernel/readings.h"
#include "output/format.h"
#include "output/json.h"
#include "output/table.h"

/* "passed", "dropped", ... */
const char *verdict_name(enum weir_verdict verdict);

void tally_add(struct weir_tally *sum, const struct weir_tally *tally);
struct weir_count tally_total(const struct weir_tally *tally);

/* Packets for each verdict that occurs, and bytes for "passed" and "dropped". */
void tally_columns(struct table *table);
void tally_cells(struct table *table, const struct weir_tally *tally);
/* A member for each verdict. */
void tally_json(struct json *json, const struct weir_tally *tally);

/* The tokens left under `rates`, which are a rule's `own` or `total`: 0.2, 1.46KiB, 3/1.46KiB */
struct figure format_tokens(const struct rate rates[WEIR_UNITS], const struct level_reading *level);
/* A retry-after or a ban's time left: as format_duration(), but "-" for none. */
struct figure format_wait(uint64_t ns);
/* The members "tokens", "token_unit", "byte_tokens" (with a bit rate) and "retry_after_ms". */
void level_json(struct json *json, const struct rate rates[WEIR_UNITS],
                const struct level_reading *level);

/* How tables refer to the rule with this index: #1 for the first. */
struct figure format_rule_number(uint32_t rule);

struct sentence {
	char text[160];
};

struct sentence format_table_use(const struct interface_reading *reading);
/* The members "table" and "overflow_packets". */
void table_use_json(struct json *json, const struct interface_reading *reading);
