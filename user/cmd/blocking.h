/* What the allow and block rules of a plan would do to the host's own traffic. */
#pragma once

#include "kernel/network.h"
#include "policy/plan.h"

bool blocks_anything(const struct plan *plan);

/* A rule that blocks the packets of a TCP connection in either direction, or NULL. */
const struct rule *blocks_connection(const struct plan *plan, const struct connection *connection);
/* A rule that blocks the SYN of another one like it, or NULL. */
const struct rule *blocks_opening(const struct plan *plan, const struct connection *connection,
                                  enum weir_direction direction);

/*
 * If no other host of the subnet can talk to this one, the rule that blocks the first; else NULL.
 * Rules for some protocols or ports only are left out of account.
 */
const struct rule *blocks_subnet(const struct plan *plan, const struct subnet *subnet);
