/* A policy with its precedence worked out: which rules govern each address. */
#pragma once

#include "policy/policy.h"

#define NO_TARGET UINT32_MAX

/* What a group holds for some addresses. */
struct plan_target {
	uint32_t rule;      /* the one with the longest prefix, as an index into the policy */
	uint8_t key_length; /* the bits of the address that name a source; 0 but for a limit */
	uint8_t total_count;
	uint32_t totals[WEIR_MAX_TOTALS]; /* covering rules with a total: once each, narrowest first
	                                   */
};

/* Reaches to the start of the next. An address is a 128-bit number, IPv4 in its top 32 bits. */
struct plan_span {
	uint64_t high;
	uint64_t low;
	uint32_t target; /* index into the plan's targets, or NO_TARGET */
};

/* The rules of one family that have the same verb, `per` and match but for WHO, and all or none
 * of which monitor. */
struct plan_group {
	const struct rule *model; /* any of them */
	uint8_t selector;         /* index into the plan's selectors */
	uint8_t longest;          /* the most bits that a prefix or a key_length here looks at */
	struct plan_span *spans;  /* ascending from address 0; neighbours differ in target */
	uint32_t span_count;
};

struct plan_selector {
	const struct selector *selector;
	bool allows; /* allow rules have their own, since a hidden port must not match them */
};

/* Allow, block, limit, monitor; within each, an order that does not depend on that of the rules. */
struct plan_groups {
	struct plan_group at[WEIR_MAX_GROUPS];
	uint32_t count;
};

/* Points into its policy, which must outlive it. */
struct plan {
	const struct policy *policy;
	struct plan_groups groups[WEIR_DIRECTIONS][WEIR_FAMILIES];
	struct plan_selector selectors[WEIR_MAX_SELECTORS];
	uint32_t selector_count;
	struct plan_target *targets;
	uint32_t target_count;
	uint32_t *reach; /* for each rule, the most sources it can have, up to UINT32_MAX */
};

/* Refuses a policy that contradicts itself or is past a limit. `plan` starts all zero. */
int plan_build(const struct policy *policy, struct plan *plan, struct error *error);
void plan_free(struct plan *plan);

/* What `group` holds for the first address of `address`, or NULL. */
const struct plan_target *plan_find(const struct plan *plan, const struct plan_group *group,
                                    const struct prefix *address);
/* Whether `group` holds something else for a later address of `prefix`. */
bool plan_divides(const struct plan_group *group, const struct prefix *prefix);

/*
 * If allow rules let through all that `rule` matches, one of them; else NULL, as for any allow.
 * Cheap enough to ask of every rule.
 */
const struct rule *plan_idled_by(const struct plan *plan, const struct rule *rule);
