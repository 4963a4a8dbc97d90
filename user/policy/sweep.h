/* Turns the prefixes of a group's rules into its spans. */
#pragma once

#include "policy/claim.h"
#include "policy/plan.h"

/* Serves all the groups of a plan, which share their targets. */
struct sweeper {
	struct plan *plan;
	uint32_t *first_targets; /* by rule */
	uint32_t *other_targets; /* a hash table of the rest, each plus one */
	uint32_t mask;
	uint64_t *ranks; /* by rule, worked out when first needed */
};

/* Makes room in `plan` for the targets of that many claims. `sweeper` starts all zero. */
int sweeper_start(struct sweeper *sweeper, struct plan *plan, size_t claim_count,
                  struct error *error);
void sweeper_free(const struct sweeper *sweeper);

/* Sorts `claims`, and fills in the spans and `longest` of `group` and the reach of its rules. */
int sweep(struct sweeper *sweeper, struct claim *claims, size_t count, struct plan_group *group,
          struct error *error);
