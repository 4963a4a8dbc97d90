/* A compiled policy: what one program reads and never writes. */
#pragma once

#include "hash.h"
#include "role.h"

/* weir_meters: 0 stands for no meter, and the rules' own follow these. In its second half each has
 * a twin with the same supply, for overflow buckets. */
enum {
	WEIR_NO_METER,
	WEIR_LINK_METER,
	WEIR_EVENT_METER,
	WEIR_FIRST_RULE_METER
};

enum weir_bucket_kind {
	WEIR_OWN,
	WEIR_TOTAL,
	WEIR_BUCKET_KINDS
};

/* weir_rules, by rule id. A rule keeps its id, and with it its state, from policy to policy. */
struct weir_rule {
	__u32 serial; /* never used again, unlike an id; 0 where no rule has this id */
	__u32 meters[WEIR_BUCKET_KINDS][WEIR_UNITS];
	__u32 sole_meters[WEIR_BUCKET_KINDS]; /* of a bucket that has just one */
	__u8 action;
	__u8 dscp;
	__u8 acted_verdict; /* what its sources' WEIR_COLUMN_ACTED stands for */
	__u8 revision;
	__u32 overflow_start;
	__u32 overflow_size; /* a power of two, or 0 for just the one in its weir_rule_state */
	__u32 reserve;       /* entries of the table that other rules must leave to it */
	__u32 mark;
	__u32 mark_mask;
	__u32 index; /* in the policy */
	__u64 ban_ns;
};

enum weir_step_flag {
	WEIR_STEP_TOTAL = 1 << 0,
	WEIR_STEP_LAST = 1 << 1,
	WEIR_STEP_SAME_RULE = 1 << 2, /* as the step before */
	WEIR_STEP_NEEDS_TC = 1 << 3,  /* some rule of the chain marks or delays */
	WEIR_STEP_DROP_ONLY = 1 << 4, /* every rule of the chain drops or bans */
};

/* weir_steps: chains of a source's own bucket and the totals over it, or of one allow or block
 * rule. Step 0 stands for no chain. */
struct weir_step {
	struct weir_address netmask; /* from an address to its source */
	__u32 serial;
	__u32 scope;
	__u32 flags;
};

/*
 * Finds an address's chain in weir_cells. The address picks one of the index's cells, which holds
 * either a step, or above that a count of further spans to search and below it the first span.
 * An IPv4 span is one cell, its start over its step; an IPv6 span has three: high, low, step.
 */
struct weir_table {
	__u64 lowest; /* where the index starts, in an address's high half */
	__u32 shift;
	__u32 index;
	__u32 index_size; /* 0 if all addresses have the same chain */
	__u32 spans;
	__u32 sieve; /* 0 without one */
};

/*
 * The sieve shows for most addresses without a chain that they have none, and unlike the index of
 * a long list stays in a cache. It is a Bloom filter over parts of index cells, and neighbouring
 * parts share a word.
 */
#define WEIR_PART_BITS 8      /* parts in an index cell */
#define WEIR_WORD_PART_BITS 9 /* parts in a word */

WEIR_INLINE __u64 weir_sieve_bits(__u64 part)
{
	const __u64 hash = part * 0x9e3779b97f4a7c15ULL;

	return 1ULL << (hash >> 58) | 1ULL << (hash >> 52 & 63) | 1ULL << (hash >> 46 & 63);
}

#define WEIR_IPV6_SPAN_CELLS 3

struct weir_group {
	__u64 selector; /* its bit */
	struct weir_address filter;
	struct weir_address filter_mask;
	struct weir_table table;
	__u32 step; /* without a table */
	__u8 verb;
	__u8 side;
};

/* Masks with a bit for each selector. The ports' tables are in weir_cells; 0 means none. */
struct weir_selectors {
	__u32 by_port[WEIR_SIDES];
	__u64 need_protocol;
	__u64 need_ports; /* or flags */
	__u64 need_syn;
	__u64 allows;
	__u64 by_protocol[WEIR_FAMILIES][256];
};

enum weir_feature {
	WEIR_USES_SELECTORS = 1 << 0,
	WEIR_USES_FILTERS = 1 << 1,
	WEIR_USES_TABLES = 1 << 2,
	WEIR_USES_ALLOW_OR_BLOCK = 1 << 3,
	WEIR_USES_PACKET_RATES = 1 << 4,
	WEIR_USES_BIT_RATES = 1 << 5,
	WEIR_USES_TOTALS = 1 << 6,
	WEIR_USES_FINE_CLOCK = 1 << 7,
	WEIR_USES_MARK = 1 << 8,
	WEIR_USES_DSCP = 1 << 9,
	WEIR_USES_ECN = 1 << 10,
	WEIR_USES_DELAY = 1 << 11,
	WEIR_USES_BAN = 1 << 12,
	WEIR_USES_TO = 1 << 13,
	WEIR_USES_LONG_PREFIXES = 1 << 14, /* past /64 */
	WEIR_USES_SET_CLOCK = 1 << 15,
	WEIR_USES_TRACE = 1 << 16,
	WEIR_USES_OUTLINE = 1 << 17,
	WEIR_USES_SEVERAL_GROUPS = 1 << 18,
	WEIR_USES_STAGES = 1 << 19,     /* its role is not WEIR_WHOLE */
	WEIR_USES_ONLY_TC = 1 << 20,    /* rules that need tc cover all, and there are no others */
	WEIR_USES_LIGHT_PATH = 1 << 21, /* some rule does not always stop it */
};

/*
 * The verifier deletes what a shape rules out, but not the tests for it, nor the room that the
 * compiler made for it. So the program is also built for two common subsets of the features.
 */
#define WEIR_PLAIN_FEATURES                                                                        \
	(WEIR_USES_PACKET_RATES | WEIR_USES_BIT_RATES | WEIR_USES_TABLES | WEIR_USES_SELECTORS |   \
	 WEIR_USES_OUTLINE | WEIR_USES_LONG_PREFIXES | WEIR_USES_SET_CLOCK | WEIR_USES_LIGHT_PATH)
#define WEIR_FIREWALL_FEATURES                                                                     \
	(WEIR_PLAIN_FEATURES | WEIR_USES_SEVERAL_GROUPS | WEIR_USES_ALLOW_OR_BLOCK)
#define WEIR_ALL_FEATURES 0xffffffffU

#define WEIR_SKETCH_PARTS 4096

/* A bit for each of some equal parts of the addresses, set where a rule reaches into it. */
struct weir_sketch {
	__u64 lowest; /* in an address's high half */
	__u32 shift;
	__u64 parts[WEIR_SKETCH_PARTS / 64];
};

/* No rule covers a packet that is in no part of this. */
struct weir_outline {
	__u64 selectors; /* of rules for every address */
	struct weir_sketch sketches[WEIR_SIDES];
};

/* What tells one flow from another. Its seeds are new for each program, so that a program never
 * takes the slot of another for its own. */
struct weir_flow_hash {
	__u64 start[WEIR_FAMILIES];
	struct weir_address netmask[WEIR_FAMILIES][WEIR_SIDES];
	__u64 address_seeds[WEIR_SIDES][4];
	__u64 selector_seeds[2];
	__u64 ecn_seed;
};

/* A program's .rodata. The verifier sees these values, and deletes the code that they rule out. */
struct weir_shape {
	struct weir_role role;
	__u32 features;
	__u32 most_groups;
	__u32 longest_chain;
	__u32 most_charges;
	__u32 search_depth;
	__u32 table_size;
	__u32 pool_size; /* the entries that are in no rule's reserve */
	__u32 presence_words;
	__u32 tab_lines;
	__u32 first_twin; /* in weir_meters */
	__u32 bank;       /* of the room counters; each new table takes the other */
	__u32 newest_serial;
	__u64 identity_seeds[WEIR_IDENTITY_SEEDS];
	struct weir_flow_hash flow;
	struct weir_outline outlines[WEIR_FAMILIES];
	struct weir_selectors selectors;
	__u32 group_count[WEIR_FAMILIES];
	struct weir_group groups[WEIR_FAMILIES][WEIR_MAX_GROUPS];
};
