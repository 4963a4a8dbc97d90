/* The rules of precedence, applied one rule at a time to buckets that never refill. */
#pragma once

#include <stdio.h>

#include "packet.h"

#define NAIVE_RULES 24
#define NAIVE_PREFIXES 3
#define NAIVE_BUCKETS 1024
#define NAIVE_DSCP 10

/* All of a match but WHO. */
struct naive_scope {
	enum weir_side side;
	struct prefix filter; /* none if its length is 0 */
	uint8_t protocol;     /* 0 for any; IPPROTO_ICMP covers both families */
	bool syn;
	uint16_t first_port[WEIR_SIDES]; /* 0 for any */
	uint16_t last_port[WEIR_SIDES];
	uint8_t per[WEIR_FAMILIES]; /* 0 for the default */
};

struct naive_bucket {
	struct prefix source;
	uint32_t spent;
	bool banned;
};

struct naive_rule {
	enum weir_verb verb;
	const struct naive_scope *scope; /* rules with equal scopes point to the same one */
	struct prefix who[NAIVE_PREFIXES];
	uint32_t who_count;
	uint32_t burst; /* 0 where there is no such bucket */
	uint32_t total_burst;
	enum weir_action action;
	uint32_t mark; /* its own mask */

	struct naive_bucket total;
	struct naive_bucket buckets[NAIVE_BUCKETS];
	uint32_t bucket_count;
	uint64_t survivors[WEIR_VERDICTS]; /* of a limit, by its verdict on them */
};

struct naive_policy {
	struct naive_rule rules[NAIVE_RULES];
	uint32_t count;
};

struct naive_outcome {
	enum weir_verdict verdict;
	uint32_t mark;
	bool sets_dscp;
};

void naive_print(const struct naive_policy *policy, FILE *out);
/* The length of the rule's longest prefix that holds `address`, or -1. */
int naive_longest(const struct naive_rule *rule, const struct prefix *address);
/* Every field of `flow` must be given. */
struct naive_outcome naive_decide(struct naive_policy *policy, const struct flow *flow);
