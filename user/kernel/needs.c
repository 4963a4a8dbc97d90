#include "kernel/needs.h"

struct needs needs_of(const struct policy *policy)
{
	struct needs needs = {0};

	for (uint32_t i = 0; i < policy->count; i++) {
		const struct rule *rule = &policy->rules[i];
		const bool delays = rule->action.kind == WEIR_DELAY;

		needs.delay[rule->match.direction] |= delays;
		if (rule->match.direction == WEIR_OUT)
			needs.egress = true;
		else
			needs.ingress_skb |= delays || rule->action.kind == WEIR_MARK;
	}
	return needs;
}
