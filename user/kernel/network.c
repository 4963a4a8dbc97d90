#include "kernel/network.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"

struct route {
	uint32_t device;
	bool has_gateway;
};

struct prefix host_prefix(int address_family, const void *bytes)
{
	static const uint8_t mapped[12] = {[10] = 0xff, [11] = 0xff};
	const bool is_mapped = address_family == AF_INET6 && !memcmp(bytes, mapped, sizeof(mapped));
	struct prefix host = {.family = address_family == AF_INET || is_mapped ? WEIR_IPV4
	                                                                       : WEIR_IPV6};

	host.length = family_bits(host.family);
	memcpy(host.address, (const uint8_t *)bytes + (is_mapped ? sizeof(mapped) : 0),
	       host.length / 8);
	return host;
}

static int by_index(const void *first, const void *second)
{
	const struct link *a = first;
	const struct link *b = second;

	return (a->index > b->index) - (a->index < b->index);
}

/* Returns NULL if there is no such device. */
static bool *served_flag(const struct network *network, uint32_t index)
{
	const struct link *link = bsearch(&(struct link){.index = index}, network->links.at,
	                                  network->links.count, sizeof(*link), by_index);

	return link ? &network->served[link - network->links.at] : NULL;
}

static bool is_served(const struct network *network, uint32_t index)
{
	const bool *served = served_flag(network, index);

	return served && *served;
}

/* Returns whether that is news. */
static bool serve(struct network *network, uint32_t index)
{
	bool *served = served_flag(network, index);

	if (!served || *served)
		return false;
	*served = true;
	return true;
}

static void serve_stack(struct network *network, uint32_t ifindex)
{
	qsort(network->links.at, network->links.count, sizeof(struct link), by_index);
	for (bool grew = serve(network, ifindex); grew;) {
		grew = false;
		for (size_t i = 0; i < network->links.count; i++) {
			const struct link *link = &network->links.at[i];

			if (is_served(network, link->parent))
				grew |= serve(network, link->index);
			if (network->served[i])
				grew |= serve(network, link->master);
		}
	}
}

/* On a point-to-point link IFA_ADDRESS is the far end, and IFA_LOCAL is ours. */
static int add_subnet(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *address = netlink_attribute(message, sizeof(*header), IFA_ADDRESS);
	const struct nlattr *local = netlink_attribute(message, sizeof(*header), IFA_LOCAL);
	struct network *network = context;

	if (!address || !is_served(network, header->ifa_index) ||
	    (header->ifa_family != AF_INET && header->ifa_family != AF_INET6))
		return 0;

	const struct prefix member = host_prefix(header->ifa_family, mnl_attr_get_payload(address));
	const struct subnet subnet = {
	        .own = local ? host_prefix(header->ifa_family, mnl_attr_get_payload(local))
	                     : member,
	        .prefix = prefix_resize(&member, MIN(header->ifa_prefixlen, member.length)),
	};

	return APPEND(&network->subnets, subnet);
}

int network_read(unsigned int ifindex, struct network *network, struct error *error)
{
	struct netlink *netlink = &network->netlink;
	union netlink_request request;

	if (netlink_open(netlink, NETLINK_ROUTE, error) < 0 ||
	    links_list(netlink, NULL, &network->links, error) < 0)
		return -1;
	network->served = calloc(network->links.count, sizeof(*network->served));
	if (!network->served)
		return out_of_memory(error);
	serve_stack(network, ifindex);
	netlink_begin(&request, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));
	if (netlink_ask(netlink, &request, add_subnet, network) < 0)
		return refused(error, "cannot list its addresses: %s", netlink->reason);
	return 0;
}

void network_free(struct network *network)
{
	netlink_close(&network->netlink);
	links_free(&network->links);
	free(network->served);
	free(network->subnets.at);
}

static int take_route(const struct nlmsghdr *message, void *context)
{
	const size_t size = sizeof(struct rtmsg);

	*(struct route *)context = (struct route){
	        .device = netlink_u32(netlink_attribute(message, size, RTA_OIF)),
	        .has_gateway = netlink_attribute(message, size, RTA_GATEWAY) ||
	                       netlink_attribute(message, size, RTA_VIA),
	};
	return 0;
}

static int find_route(struct network *network, const struct connection *connection,
                      struct route *route)
{
	const struct prefix *remote = &connection->remote.address;
	union netlink_request request;
	struct rtmsg *header = netlink_begin(&request, RTM_GETROUTE, 0, sizeof(*header));

	header->rtm_family = remote->family == WEIR_IPV4 ? AF_INET : AF_INET6;
	header->rtm_src_len = header->rtm_dst_len = remote->length;
	mnl_attr_put(&request.message, RTA_DST, remote->length / 8, remote->address);
	mnl_attr_put(&request.message, RTA_SRC, remote->length / 8,
	             connection->local.address.address);
	return netlink_ask(&network->netlink, &request, take_route, route);
}

static bool owns(const struct network *network, const struct prefix *address)
{
	for (size_t i = 0; i < network->subnets.count; i++)
		if (prefix_contains(&network->subnets.at[i].own, address))
			return true;
	return false;
}

/* A distant peer's packets need not come in where ours go out: the local address tells. */
bool network_carries(struct network *network, const struct connection *connection)
{
	const struct prefix *local = &connection->local.address;
	struct route route = {0};

	if (is_link_local(local) || find_route(network, connection, &route) < 0)
		return owns(network, local);
	return is_served(network, route.device) || (route.has_gateway && owns(network, local));
}
