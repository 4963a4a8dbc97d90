/* One rule, with every default filled in. */
#pragma once

#include <stddef.h>

#include "policy/prefix.h"

struct rate {
	uint64_t amount; /* packets or bits a period; 0 where the rule has no such rate */
	uint64_t period_ns;
	uint64_t burst; /* packets or bytes; 0 only with `delay`, for even spacing */
	bool stepped;
};

struct port_range {
	uint16_t first;
	uint16_t last;
};

/* Sorted and merged; empty means any port. */
struct ports {
	struct port_range *ranges;
	uint32_t count;
};

/* Beside the IP protocol numbers. */
enum {
	PROTOCOL_ANY = 256,
	PROTOCOL_ICMP,       /* 1 in IPv4, 58 in IPv6 */
	PROTOCOL_TCP_OR_UDP, /* ports without a protocol */
};

/* The protocol and port part of a match. */
struct selector {
	uint16_t protocol;
	bool syn;
	struct ports ports[WEIR_SIDES];
};

/* Whether `outer` matches every packet that `inner` does. */
bool selector_covers(const struct selector *outer, const struct selector *inner);

/* An @FILE, with the entries that it had when it was read. */
struct list {
	char *path; /* absolute */
	struct prefix *prefixes;
	uint32_t count;
};

/*
 * `any` is the two prefixes of length 0. A range is the prefixes that make it up. Prefixes, here
 * and in a list, are sorted by prefix_compare(), and lists by path; neither repeat.
 */
struct who {
	struct prefix *prefixes;
	struct list *lists;
	uint32_t prefix_count;
	uint32_t list_count;
};

struct match {
	uint8_t direction; /* enum weir_direction */
	uint8_t side;      /* enum weir_side: the address that WHO names */
	bool filtered;
	struct prefix filter; /* on the other address */
	struct who who;
	struct selector selector;
};

struct action {
	uint8_t kind; /* enum weir_action */
	uint8_t dscp;
	uint32_t mark;
	uint32_t mark_mask;
	uint64_t time_ns; /* of a ban, or the longest delay */
};

#define PER_DEFAULT UINT8_MAX

struct rule {
	uint8_t verb; /* enum weir_verb */
	uint8_t per[WEIR_FAMILIES];
	uint32_t line; /* in its policy file, or 0 */
	struct match match;
	struct rate own[WEIR_UNITS];
	struct rate total[WEIR_UNITS];
	struct action action;
	char *name; /* or NULL */
};

static inline bool has_rate(const struct rate rates[WEIR_UNITS])
{
	return rates[WEIR_PACKETS].amount || rates[WEIR_BYTES].amount;
}

static inline bool rule_monitors(const struct rule *rule)
{
	return rule->action.kind == WEIR_MONITOR;
}

/* Whether all is the same, down to the entries of lists, but for the line number. */
bool rule_equal(const struct rule *a, const struct rule *b);
/* The first list without entries that the rule names, or NULL. */
const struct list *rule_empty_list(const struct rule *rule);

static inline bool who_is_any(const struct who *who)
{
	return who->prefix_count == WEIR_FAMILIES && !who->list_count && !who->prefixes[0].length &&
	       !who->prefixes[1].length;
}

/* Sorted prefixes of one family. */
struct prefix_run {
	const struct prefix *prefixes;
	uint32_t count;
};

/*
 * Part 0 of WHO is what the rule spells out, and parts 1 to list_count are its lists. A family that
 * the second address rules out is empty.
 */
struct prefix_run match_part(const struct match *match, uint32_t part, enum weir_family family);
/* How many prefixes there are in all the parts. */
uint32_t match_size(const struct match *match, enum weir_family family);

/* The length of a source that `per` gives, or the default. */
static inline uint8_t rule_per(const struct rule *rule, enum weir_family family)
{
	if (rule->per[family] != PER_DEFAULT)
		return rule->per[family];
	return family == WEIR_IPV4 ? 32 : 64;
}
