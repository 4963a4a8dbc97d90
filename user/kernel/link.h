/* Network devices. */
#pragma once

#include <net/if.h>

#include "kernel/netlink.h"

struct link {
	unsigned int index;
	char name[IF_NAMESIZE];
	char kind[32];       /* "veth", "bridge" and so on; empty for hardware */
	uint16_t type;       /* ARPHRD_ */
	unsigned int master; /* the bridge or bond that it is a port of, or 0 */
	unsigned int parent; /* the device whose frames it takes a share of, or 0 */
	bool up;
	uint32_t mtu;
	uint32_t queues;     /* for sending, in use or not */
	bool has_xdp;        /* in any mode */
	uint32_t native_xdp; /* a program's ID, or 0 */
};

struct links {
	struct link *at;
	size_t count;
};

/* These return 0, or -errno as netlink_ask() does: -ENODEV if there is no such device. */
int link_by_name(struct netlink *netlink, const char *name, struct link *link);
int link_by_index(struct netlink *netlink, unsigned int index, struct link *link);

/* Lists the devices of one kind, or all for NULL. `links` starts all zero. */
int links_list(struct netlink *netlink, const char *kind, struct links *links, struct error *error);
void links_free(struct links *links);

/* Whether packets start at the IP header. Returns -1 for a framing that weir cannot read. */
int link_is_raw_ip(const struct link *link, struct error *error);

/* Starts a request about one device, or about none for index 0. */
struct ifinfomsg *link_request(union netlink_request *request, uint16_t type, uint16_t flags,
                               unsigned int index);
void link_request_kind(union netlink_request *request, const char *kind);
