/*
 * Version 1 of the stored policy. Every later weir must read it: never change it, but add a
 * version. Numbers are in the host's byte order, and nothing is aligned.
 *
 *   header, then for each rule:
 *     packed_rule
 *     struct prefix          the second address, with PACKED_FILTER
 *     struct prefix          x prefix_count
 *     struct port_range      x port_counts[from], then x port_counts[to]
 *     packed_rate            for each bit of `rates`, lowest first
 *     the name               without a NUL
 *     for each list:  packed_list, its path without a NUL, struct prefix x count
 */
#pragma once

#include "policy/rule.h"

#define PACKED_MAGIC "weirpol"
#define PACKED_VERSION 1

struct packed_header {
	char magic[8];
	uint32_t version;
	uint32_t mode;
	uint32_t sources;
	uint32_t rule_count;
};

enum packed_flag {
	PACKED_OUT = 1 << 0,
	PACKED_TO = 1 << 1,
	PACKED_FILTER = 1 << 2,
	PACKED_SYN = 1 << 3,
	PACKED_FLAGS = (1 << 4) - 1,
};

/* Own packets, own bytes, total packets, total bytes. */
#define PACKED_RATES 4

struct packed_rule {
	uint64_t argument; /* of the action: a time, a DSCP, or a mask above a mark */
	uint16_t prefix_count;
	uint16_t list_count;
	uint16_t protocol;
	uint8_t port_counts[2];
	uint8_t verb;
	uint8_t flags;
	uint8_t per[2];
	uint8_t action;
	uint8_t rates;   /* a bit for each that is there */
	uint8_t stepped; /* likewise */
	uint8_t name_length;
};

struct packed_rate {
	uint64_t amount;
	uint64_t period_ns;
	uint64_t burst;
};

struct packed_list {
	uint32_t path_length;
	uint32_t count;
};

_Static_assert(sizeof(struct packed_header) == 24, "stored layout");
_Static_assert(sizeof(struct packed_rule) == 24, "stored layout");
_Static_assert(sizeof(struct packed_rate) == 24, "stored layout");
_Static_assert(sizeof(struct packed_list) == 8, "stored layout");
_Static_assert(sizeof(struct port_range) == 4, "stored layout");
_Static_assert(sizeof(struct prefix) == 18 && offsetof(struct prefix, address) == 1,
               "stored layout");

/* Rate number `index` of `rule`, which may be const. */
#define PACKED_RATE_OF(rule, index)                                                                \
	(&((index) < WEIR_UNITS ? (rule)->own : (rule)->total)[(index) % WEIR_UNITS])
