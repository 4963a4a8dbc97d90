#include "policy/policy.h"

#include <stdlib.h>

#include "policy/pairing.h"

void policy_free(struct policy *policy)
{
	if (!policy->shares_rules)
		free(policy->rules);
	arena_free(&policy->arena);
	*policy = (struct policy){0};
}

uint32_t *policy_lineage(const struct policy *current, const struct policy *next)
{
	/* Allow and block rules can differ in name alone, and then each keeps its own counters. */
	static const struct likeness *const likenesses[] = {&by_identity_and_lineage, &by_lineage,
	                                                    NULL};

	return pair_rules(current, next, likenesses);
}

const struct list *policy_empty_list(const struct policy *policy)
{
	const struct list *list = NULL;

	for (uint32_t i = 0; !list && i < policy->count; i++)
		list = rule_empty_list(&policy->rules[i]);
	return list;
}
