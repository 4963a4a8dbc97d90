/* Counters and buckets. All of these need engine_is_readable(). */
#pragma once

#include "kernel/engine.h"

struct interface_reading {
	struct weir_tally tally[WEIR_DIRECTIONS];
	uint64_t overflow_packets;  /* whose source had no room in the table */
	uint64_t malformed_packets; /* dropped for too many VLAN tags or a broken IP header */
	uint64_t bans;              /* imposed so far */
	uint64_t lost_events;
	uint32_t table_used;
	uint32_t table_size;
};

/* The state of a packet bucket, a byte bucket, or the two together. */
struct level_reading {
	double tokens[WEIR_UNITS]; /* negative in debt; 0 for a unit that has no rate */
	double fill;               /* of the emptier one, from 0 to 1 */
	uint64_t retry_after_ns;   /* until one more packet, of 1,514 bytes, is within the limit */
};

/*
 * A rule counts what it did to a packet. A drop is counted once, by a rule that caused it: to
 * every other rule and its sources the packet never came.
 */
struct rule_reading {
	struct weir_tally tally;
	struct level_reading total; /* if the rule has one */
};

struct source_reading {
	uint64_t key; /* names this bucket for as long as its rule is kept */
	struct prefix address;
	uint32_t rule; /* index into engine_policy() */
	struct weir_tally tally;
	struct level_reading level; /* its retry-after covers a ban too */
	uint64_t ban_left_ns;
};

void engine_read_interface(const struct engine *engine, struct interface_reading *reading);
void engine_read_rule(const struct engine *engine, uint32_t rule, struct rule_reading *reading);

/* Visits each source in the table whose rule is in force, in no order. */
int engine_read_sources(const struct engine *engine,
                        void (*visit)(const struct source_reading *source, void *context),
                        void *context, struct error *error);

/*
 * Reads one source of a rule with a rate of its own; `source` has the target's key_length.
 * Returns 1 if it is in the table, 0 if not (it then reads as its next packet would find it), or
 * -1.
 */
int engine_read_source(const struct engine *engine, uint32_t rule, const struct prefix *source,
                       struct source_reading *reading, struct error *error);

/* Lifts the bans of the sources that overlap `address` and refills their buckets, or with
 * `dry_run` only counts them. Returns how many, or -1. */
int engine_unban(struct engine *engine, const struct prefix *address, bool dry_run,
                 struct error *error);
