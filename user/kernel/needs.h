/* What a policy asks of the hooks and queues. */
#pragma once

#include "policy/policy.h"

struct needs {
	bool egress;
	bool ingress_skb; /* a mark or a departure time, which XDP cannot set */
	bool delay[WEIR_DIRECTIONS];
};

/* XDP cannot set a mark or a departure time. */
bool action_needs_tc(enum weir_action action);
struct needs needs_of(const struct policy *policy);
