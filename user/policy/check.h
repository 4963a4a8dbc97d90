/* What must hold of rules, whether they were typed or stored. */
#pragma once

#include "policy/rule.h"

/* Refuses a protocol that does not go with `syn` or the ports. */
int selector_check(const struct selector *selector, struct error *error);
/* Refuses rates that are out of range or do not go with the action. */
int limit_check(const struct rule *rule, struct error *error);

/* The size of a policy so far; all zero at first. */
struct census {
	uint32_t rules;
	uint32_t limits;
	uint64_t written;
	uint64_t listed;
};

/* Counts `rule`, and refuses it if it takes the policy past a limit. */
int census_add(struct census *census, const struct rule *rule, struct error *error);
int refuse_too_many_listed(struct error *error);
