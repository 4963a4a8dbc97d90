/* fq, the one qdisc that holds a packet until its departure time, on every queue of a device. */
#pragma once

#include "kernel/link.h"
#include "kernel/qdisc.h"
#include "policy/plan.h"

/* Room for all that the plan's `delay` rules can keep waiting in that direction. */
struct fq_limits fq_limits_for(const struct plan *plan, enum weir_direction direction);

/* Refuses if the kernel has no fq. It can tell only while the device has a default qdisc. */
int fq_check_kernel(struct netlink *netlink, const struct link *link, struct error *error);
/* Refuses if a configured qdisc is in the way. */
int fq_check_device(struct netlink *netlink, const struct link *link, struct error *error);

/* Completes what is missing. Limits only grow: lowering one would drop waiting packets. */
int fq_install(struct netlink *netlink, const struct link *link, struct fq_limits limits,
               struct error *error);
/* Returns whether every queue has weir's fq, or -1. */
int fq_is_installed(struct netlink *netlink, const struct link *link, struct error *error);
/* Brings back the default qdisc. Returns whether there was anything to take away, or -1. */
int fq_remove(struct netlink *netlink, const struct link *link, bool dry_run, struct error *error);
