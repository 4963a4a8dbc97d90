/* A device's queueing disciplines. */
#pragma once

#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "kernel/netlink.h"

#define CLSACT_HANDLE TC_H_MAKE(TC_H_CLSACT, 0)

/* In packets; both are 0 for any qdisc but fq. */
struct fq_limits {
	uint32_t all;
	uint32_t flow;
};

struct qdisc {
	uint32_t handle; /* 0 for one that the kernel put there by default */
	uint32_t parent;
	char kind[16];
	struct fq_limits limits;
};

struct qdiscs {
	struct qdisc *at;
	size_t count;
};

/* `qdiscs` starts all zero. */
int qdiscs_list(struct netlink *netlink, unsigned int ifindex, struct qdiscs *qdiscs,
                struct error *error);
void qdiscs_free(struct qdiscs *qdiscs);
const struct qdisc *qdiscs_under(const struct qdiscs *qdiscs, uint32_t parent);

/* Starts a request about a qdisc or a filter. */
struct tcmsg *tc_request(union netlink_request *request, uint16_t type, uint16_t flags,
                         unsigned int ifindex, uint32_t parent, uint32_t handle);
const struct nlattr *tc_attribute(const struct nlmsghdr *message, uint16_t type);

/* These return 0, or -errno as netlink_ask() does. Adding replaces only a default qdisc. */
int qdisc_add(struct netlink *netlink, unsigned int ifindex, uint32_t parent, uint32_t handle,
              const char *kind);
int qdisc_delete(struct netlink *netlink, unsigned int ifindex, uint32_t parent, uint32_t handle);
