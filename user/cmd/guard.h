/* The changes that need --force. */
#pragma once

#include "policy/plan.h"

/*
 * Fails if `next` blocks a whole subnet of the interface, or the peer of an SSH session on it, and
 * `current` does not.
 */
int guard_lockout(unsigned int ifindex, const struct policy *current, const struct plan *next,
                  struct error *error);

/* An empty list is more often a failed download than a wish. */
int guard_empty_list(const struct rule *rule, struct error *error);
