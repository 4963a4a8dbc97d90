/*
 * Changes to a policy. Each leaves `current` alone and fills `next`, which starts all zero and
 * needs policy_free(). `next` borrows from the rules that it was made from,
 * so `current` and the arena of a new rule must outlive it.
 */
#pragma once

#include "policy/policy.h"

int policy_copy(const struct policy *current, struct policy *next, struct error *error);

/*
 * Adds `rule`, or puts it in the place of the one with its identity. `*replaced` is that rule of
 * `current`, or NULL; if rule_equal() to the new one, nothing has changed. Refuses to let a monitor
 * rule replace one that enforces.
 */
int policy_add(const struct policy *current, const struct rule *rule, struct policy *next,
               const struct rule **replaced, struct error *error);

/* Which rules to remove. */
struct removal {
	struct rule rule;
	bool by_name; /* nothing but rule.name is set */
	bool bare;    /* neither a rate nor an action was given */
};

/* Rules of `current`: none if they were already gone, and two where a name has both directions. */
struct removed {
	const struct rule *rules[WEIR_DIRECTIONS];
	uint32_t count;
};

/* Refuses a verb and match that several rules share, unless one is unnamed and enforces. */
int policy_remove(const struct policy *current, const struct removal *removal, struct policy *next,
                  struct removed *removed, struct error *error);
