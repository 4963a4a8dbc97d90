/* One change at a time in each network namespace. Closing the descriptor, or dying, unlocks. */
#pragma once

#include "kernel/netlink.h"

/* Waits for other changes in the namespace of `netlink`. Returns a descriptor, or -1. */
int lock_for_change(const struct netlink *netlink, struct error *error);

/* Never waits. Returns whether a change is under way; if not, none starts until *lock is closed. */
bool lock_is_taken(const struct netlink *netlink, int *lock);
