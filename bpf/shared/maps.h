/* The state that programs write, which outlives each policy. */
#pragma once

#include "tab.h"
#include "walk.h"

/* Raise it with any change to a layout or meaning in this directory, but for terms.h and role.h. */
#ifndef WEIR_STATE_VERSION
#define WEIR_STATE_VERSION 2
#endif

#define WEIR_CACHE_ALIGNED __attribute__((aligned(64)))

/* A rule can only mark, delay or monitor, so a source needs one column for the three. */
enum weir_column {
	WEIR_COLUMN_PASSED,
	WEIR_COLUMN_DROPPED,
	WEIR_COLUMN_ACTED,
	WEIR_COLUMNS
};

/* In the lowest bits of calm_at. */
#define WEIR_BANNED 1ULL
#define WEIR_INHERITED 2ULL /* it began at an overflow bucket's level, and was not full since */
#define WEIR_LIFE 0xfffcULL /* tells it from earlier entries of the same source; never 0 */
#define WEIR_CALM_FLAGS (WEIR_BANNED | WEIR_INHERITED | WEIR_LIFE)

/* weir_sources, the hash map that is the home of each source's bucket. */
struct weir_source {
	/* Before the words: when the kernel reuses an entry, whoever reads a new word then finds a
	 * new identity too. */
	struct weir_identity who;
	__u64 words[WEIR_UNITS];
	struct weir_count counts[WEIR_COLUMNS];
	__u64 calm_at; /* until when it counts as exceeding or, with WEIR_BANNED set, is banned */
};

/* weir_queue holds each entry's key, oldest first, with these in its spare bits. */
#define WEIR_KEY_RESERVED 1ULL /* it is in its rule's reserve */
#define WEIR_KEY_FURTHER                                                                           \
	2ULL /* its word of weir_presence only counts it; one bit up, the annex's too */

/* They follow those of the filter itself. */
WEIR_INLINE __u32 weir_annex_words(__u32 presence_words)
{
	return presence_words / 16 + 1;
}

/* Rules with a lower id count on each CPU; the rest count atomically, in weir_many. */
#define WEIR_FEW_RULES 256
/* A policy and the one that replaces it have their ids at the same time. */
#define WEIR_RULE_IDS (2 * WEIR_MAX_RULES + WEIR_FEW_RULES)

struct weir_rule_state {
	__u64 total[WEIR_UNITS];
	__u64 overflow[WEIR_UNITS];
	__u32 reserve_used[2];   /* by bank */
	__u64 stocks_used_until; /* see WEIR_STOCK_NS */
	struct weir_tally tally;
} WEIR_CACHE_ALIGNED;

/* Every counter has a number, so that a slot can name those that its packets go to. */
#define WEIR_VERDICT_COUNTERS 8
enum {
	WEIR_OVERFLOW_COUNTER = WEIR_DIRECTIONS * WEIR_VERDICT_COUNTERS,
	WEIR_MALFORMED_COUNTER,
	WEIR_BAN_COUNTER,
	WEIR_LOST_EVENT_COUNTER,
	WEIR_NO_COUNTER, /* never read */
	WEIR_FIRST_RULE_COUNTER,
	WEIR_CPU_COUNTERS = WEIR_FIRST_RULE_COUNTER + WEIR_FEW_RULES * WEIR_VERDICTS,
	WEIR_CPU_COUNTER_ROOM = 2048, /* a power of two, so that a mask bounds an index */
};

WEIR_INLINE __u32 weir_interface_counter(__u32 direction, __u32 verdict)
{
	return direction * WEIR_VERDICT_COUNTERS + verdict;
}

WEIR_INLINE __u32 weir_counter_rule(__u32 counter)
{
	return (counter - WEIR_FIRST_RULE_COUNTER) / WEIR_VERDICTS;
}

WEIR_INLINE __u32 weir_rule_counter(__u32 rule, __u32 verdict)
{
	return WEIR_FIRST_RULE_COUNTER + rule * WEIR_VERDICTS + verdict;
}

#define WEIR_SLOT_BITS 13
#define WEIR_SLOTS (1 << WEIR_SLOT_BITS)
#define WEIR_SLOT_LIFE_NS (4 * NS_PER_MS)
#define WEIR_SLOT_COUNTERS 4
#define WEIR_SLOT_SOURCES 3

enum weir_slot_flag {
	WEIR_SLOT_FINE_CLOCK = 1 << 0,
	WEIR_SLOT_ONLY_LIMITS = 1 << 1, /* no allow or block matches the flow */
};

/* What a CPU remembers of a hot flow: its outcome, and for how long and how much that holds. */
struct weir_slot {
	__u64 flow;
	__u64 until;
	__u64 allowance; /* packets over bytes, 31 bits in each half */
	__u16 least_bytes;
	__u8 is_irregular;
	__u8 flags;
	struct weir_outcome outcome;
	__u32 counters[WEIR_SLOT_COUNTERS];
	__u64 granted; /* less the allowance, what its sources have yet to count */
};

/* Those sources: each a key with its column in the spare bits, or 0. */
struct weir_slot_sources {
	__u64 keys[WEIR_SLOT_SOURCES];
	__u16 lives[WEIR_SLOT_SOURCES]; /* a slot can outlast their entries */
};

/* A slot in the making. */
struct weir_draft {
	struct weir_slot slot;
	struct weir_slot_sources sources;
	__u32 counter_count;
	__u32 source_count;
	__u32 lease_packets;
};

enum weir_event_kind {
	WEIR_EVENT_EXCEEDED,
	WEIR_EVENT_BANNED,
	WEIR_EVENT_TABLE_FULL
};

/* weir_events */
struct weir_event {
	struct weir_identity who;
	__u64 time;
	__u64 kind;
};

#define WEIR_CANDIDATE_BITS 12
#define WEIR_OVERFLOW_BUCKETS 65536
/* The longest that a rate takes to issue all_stocks, and the step of stocks_used_until. */
#define WEIR_STOCK_NS NS_PER_S

/* weir_cpus, by CPU number. */
struct weir_cpu {
	__u64 now;
	__u64 tick;
	__u64 rations;        /* of sweeps, so far */
	__u32 clock_reuses;   /* left before the next reading */
	__u32 clock_reads;    /* in this tick */
	__u32 sweeps_left[2]; /* in this ration, for ordinary and for hot sources */
	__u32 newcomers;      /* packets in this ration whose source had no entry */
	/* An instruction reaches 32 KiB, so what every packet touches starts below that. */
	__u16 slot_tags[WEIR_SLOTS]; /* of each slot's flow: a cold flow reads only these */
	struct weir_draft draft;
	struct weir_event event; /* in the making */
	struct weir_walk walk;
	struct weir_count counters[WEIR_CPU_COUNTER_ROOM];
	__u32 candidates[1 << WEIR_CANDIDATE_BITS];

	struct weir_slot slots[WEIR_SLOTS] WEIR_CACHE_ALIGNED;
	struct weir_slot_sources slot_sources[WEIR_SLOTS];
	__u16 stocks[WEIR_OVERFLOW_BUCKETS];
};

struct weir_room {
	__u32 used;
	__u32 pool_used;
} WEIR_CACHE_ALIGNED;

/* weir_shared */
struct weir_shared {
	__u32 idle_hooks; /* a bit for each hook whose ingress programs stand aside */
	__u32 last_serial;
	__u32 set_length;
	__u64 set_now;
	__u64 identity_seeds[WEIR_IDENTITY_SEEDS];
	__u64 next_full_event;
	struct weir_room room[2];
	__u64 event_words[WEIR_EVENT_TABLE_FULL];
	__u64 link_words[WEIR_DIRECTIONS + 1][2]; /* the last are for WEIR_BACK */
	struct weir_rule_state rules[WEIR_FEW_RULES];
	__u64 overflow[WEIR_UNITS][WEIR_OVERFLOW_BUCKETS]; /* most rules touch only one half */
};

_Static_assert(sizeof(struct weir_source) == 96, "the default table must fit in 48 MiB");
_Static_assert(WEIR_CPU_COUNTERS <= WEIR_CPU_COUNTER_ROOM, "every counter has room");
_Static_assert(sizeof(struct weir_slot) == 64, "a slot is one cache line");

WEIR_INLINE __u32 weir_overflow_index(const struct weir_rule *rule, __u64 key)
{
	return (rule->overflow_start + ((key >> 40) & (rule->overflow_size - 1))) %
	       WEIR_OVERFLOW_BUCKETS;
}

/*
 * The word that a new entry gets for its overflow bucket's. The source may have spent all stocks,
 * which only refill that the full bucket has lost since can make up for.
 */
WEIR_INLINE __u64 weir_first_word(const struct weir_meter *twin, __u64 overflow,
                                  __u64 stocks_used_until, __u64 now)
{
	__s64 most = twin->burst;
	__u64 supply;
	__s64 level;

	if (!most || !stocks_used_until)
		return overflow;
	if (now >= stocks_used_until + WEIR_STOCK_NS)
		most += twin->all_stocks;
	supply = weir_supply(twin, now);
	level = weir_accrued(twin, overflow, supply);
	return weir_word(twin, level > most || weir_looks_wrapped(twin, level) ? most : level,
	                 supply);
}

WEIR_INLINE int weir_is_banned(const struct weir_rule *rule, __u64 calm_at, __u64 now)
{
	return rule->action == WEIR_BAN && (calm_at & WEIR_BANNED) &&
	       now < (calm_at & ~WEIR_CALM_FLAGS);
}

WEIR_INLINE __u64 weir_allowance(__u64 packets, __u64 bytes)
{
	return packets << 32 | bytes;
}

WEIR_INLINE struct weir_count weir_slot_used(const struct weir_slot *slot)
{
	const __u64 used = slot->granted - slot->allowance;

	return (struct weir_count){used >> 32, (__u32)used};
}
