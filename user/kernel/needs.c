#include "kernel/needs.h"

bool action_needs_tc(enum weir_action action)
{
	return action == WEIR_MARK || action == WEIR_DELAY;
}

struct needs needs_of(const struct policy *policy)
{
	struct needs needs = {0};

	for (uint32_t i = 0; i < policy->count; i++) {
		const struct rule *rule = &policy->rules[i];

		needs.delay[rule->match.direction] |= rule->action.kind == WEIR_DELAY;
		if (rule->match.direction == WEIR_OUT)
			needs.egress = true;
		else
			needs.ingress_skb |= action_needs_tc(rule->action.kind);
	}
	return needs;
}
