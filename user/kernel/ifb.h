/* The IFB device in whose queue another device's incoming packets wait. */
#pragma once

#include "kernel/link.h"

/* Returns whether the device with index `owner` has one, or -1. */
int ifb_find(struct netlink *netlink, unsigned int owner, struct link *ifb, struct error *error);
/* Makes it if need be, and brings it up. */
int ifb_provide(struct netlink *netlink, unsigned int owner, struct link *ifb, struct error *error);
/* Returns whether there was one to take away, or -1. */
int ifb_remove(struct netlink *netlink, unsigned int owner, bool dry_run, struct error *error);

/* Removes those whose owner was deleted or left the namespace. Call it with the lock held. */
int ifb_remove_orphans(struct netlink *netlink, struct error *error);
