#include "kernel/link.h"

#include <errno.h>
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "base/array.h"
#include "base/scope.h"

struct ifinfomsg *link_request(union netlink_request *request, uint16_t type, uint16_t flags,
                               unsigned int index)
{
	struct ifinfomsg *header = netlink_begin(request, type, flags, sizeof(*header));

	header->ifi_index = (int)index;
	/* Some drivers ask their firmware for statistics, which is slow. */
	if (type == RTM_GETLINK)
		mnl_attr_put_u32(&request->message, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return header;
}

void link_request_kind(union netlink_request *request, const char *kind)
{
	struct nlattr *info = mnl_attr_nest_start(&request->message, IFLA_LINKINFO);

	mnl_attr_put_strz(&request->message, IFLA_INFO_KIND, kind);
	mnl_attr_nest_end(&request->message, info);
}

static const struct nlattr *attribute(const struct nlmsghdr *message, uint16_t type)
{
	return netlink_attribute(message, sizeof(struct ifinfomsg), type);
}

/* vlan, macvlan and ipvlan. The link of a veth or a tunnel means something else. */
static unsigned int parent_of(const struct nlmsghdr *message, const char *kind)
{
	if (!strstr(kind, "vlan") || attribute(message, IFLA_LINK_NETNSID))
		return 0;
	return netlink_u32(attribute(message, IFLA_LINK));
}

static int read_link(const struct nlmsghdr *message, void *context)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *xdp = attribute(message, IFLA_XDP);
	const struct nlattr *xdp_mode = netlink_nested(xdp, IFLA_XDP_ATTACHED);
	struct link *link = context;

	*link = (struct link){
	        .index = header->ifi_index,
	        .type = header->ifi_type,
	        .master = netlink_u32(attribute(message, IFLA_MASTER)),
	        .up = header->ifi_flags & IFF_UP,
	        .mtu = netlink_u32(attribute(message, IFLA_MTU)),
	        .queues = netlink_u32(attribute(message, IFLA_NUM_TX_QUEUES)),
	        .has_xdp = xdp_mode && mnl_attr_get_u8(xdp_mode) != XDP_ATTACHED_NONE,
	        .native_xdp = netlink_u32(netlink_nested(xdp, IFLA_XDP_DRV_PROG_ID)),
	};
	snprintf(link->name, sizeof(link->name), "%s",
	         netlink_text(attribute(message, IFLA_IFNAME)));
	snprintf(link->kind, sizeof(link->kind), "%s",
	         netlink_text(netlink_nested(attribute(message, IFLA_LINKINFO), IFLA_INFO_KIND)));
	link->parent = parent_of(message, link->kind);
	return 0;
}

int link_by_name(struct netlink *netlink, const char *name, struct link *link)
{
	union netlink_request request;

	if (strlen(name) >= ALTIFNAMSIZ)
		return -ENODEV;
	link_request(&request, RTM_GETLINK, 0, 0);
	/* This finds a device by its own name as well as by an alternative one. */
	mnl_attr_put_strz(&request.message, IFLA_ALT_IFNAME, name);
	return netlink_ask(netlink, &request, read_link, link);
}

int link_by_index(struct netlink *netlink, unsigned int index, struct link *link)
{
	union netlink_request request;

	link_request(&request, RTM_GETLINK, 0, index);
	return netlink_ask(netlink, &request, read_link, link);
}

struct listing {
	const char *kind;
	struct links *links;
};

static int list_link(const struct nlmsghdr *message, void *context)
{
	const struct listing *listing = context;
	struct link link;

	read_link(message, &link);
	/* The kernel lists every device when asked for a kind whose module is not loaded. */
	if (listing->kind && strcmp(link.kind, listing->kind) != 0)
		return 0;
	return APPEND(listing->links, link);
}

int links_list(struct netlink *netlink, const char *kind, struct links *links, struct error *error)
{
	struct listing listing = {kind, links};
	union netlink_request request;

	link_request(&request, RTM_GETLINK, NLM_F_DUMP, 0);
	if (kind)
		link_request_kind(&request, kind);
	if (netlink_ask(netlink, &request, list_link, &listing))
		return refused(error, "cannot list the interfaces: %s", netlink->reason);
	return 0;
}

void links_free(struct links *links)
{
	free(links->at);
}

int link_is_raw_ip(const struct link *link, struct error *error)
{
	switch (link->type) {
	case ARPHRD_ETHER:
	case ARPHRD_LOOPBACK:
		return false;
	case ARPHRD_NONE:
	case ARPHRD_PPP:
	case ARPHRD_RAWIP:
	case ARPHRD_TUNNEL:
	case ARPHRD_TUNNEL6:
	case ARPHRD_SIT:
		return true;
	default:
		return refused(error,
		               "its link type (%u%s%s) is neither Ethernet nor plain IP; put the "
		               "rules on the interface that carries it or on the one behind it",
		               link->type, *link->kind ? ", " : "", link->kind);
	}
}
