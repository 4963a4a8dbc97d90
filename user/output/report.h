/* What an engine has counted: the report of `stats` and of `replay`. */
#pragma once

#include "kernel/readings.h"
#include "output/json.h"
#include "output/table.h"

#define REPORT_DEFAULT_TOP 20
#define REPORT_ALL SIZE_MAX

/* More JSON members for each rule, which is given as an index into engine_policy(). */
struct rule_extension {
	void (*members)(struct json *json, uint32_t rule, const void *context);
	const void *context;
};

/* The rules that govern one address, and its bucket under each that has a rate of its own. */
struct focus {
	uint32_t rules[WEIR_DIRECTIONS * WEIR_MAX_GROUPS * (1 + WEIR_MAX_TOTALS)];
	size_t rule_count;
	struct source_reading sources[WEIR_DIRECTIONS * WEIR_MAX_GROUPS];
	size_t source_count;
};

struct report {
	const struct engine *engine;
	size_t top; /* how many of the worst sources to list, or REPORT_ALL */
	const struct rule_extension *extension; /* or NULL */
	const struct focus *focus; /* if not NULL, no other rules or sources are listed */
};

/* Reads "top N" or "all", or no words at all. Returns 1, or 0 if the words are neither, or -1. */
int report_parse_top(char *const *words, size_t count, size_t *top, struct error *error);

int report_tables(const struct report *report, struct error *error);
/* Adds members to an object that the caller begins, gives its "interface", and ends. */
int report_json(const struct report *report, struct json *json, struct error *error);
