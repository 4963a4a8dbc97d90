#include "kernel/netlink.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>

/* The kernel fills a dump's datagrams up to this size, and no further. */
#define DATAGRAM_SIZE 32768

int netlink_open(struct netlink *netlink, int bus, struct error *error)
{
	int on = 1;

	netlink->socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	if (!netlink->socket ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return refused(error, "cannot open a netlink socket: %s", strerror(errno));
	return 0;
}

void netlink_close(struct netlink *netlink)
{
	if (netlink->socket)
		mnl_socket_close(netlink->socket);
	netlink->socket = NULL;
}

void *netlink_begin(union netlink_request *request, uint16_t type, uint16_t flags,
                    size_t header_size)
{
	memset(request, 0, sizeof(*request));
	mnl_nlmsg_put_header(request->room);
	request->message.nlmsg_type = type;
	request->message.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return mnl_nlmsg_put_extra_header(&request->message, header_size);
}

int netlink_fail(struct netlink *netlink, int code, const char *words)
{
	snprintf(netlink->reason, sizeof(netlink->reason), "%s", *words ? words : strerror(-code));
	return code;
}

/* An acknowledgement and the end of a dump both start with the outcome. */
static int read_outcome(struct netlink *netlink, const struct nlmsghdr *last)
{
	const int code = *(const int *)mnl_nlmsg_get_payload(last);
	const size_t size = last->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);

	if (code >= 0)
		return 0;
	return netlink_fail(netlink, code,
	                    netlink_text(netlink_attribute(last, size, NLMSGERR_ATTR_MSG)));
}

int netlink_ask(struct netlink *netlink, union netlink_request *request, netlink_visitor *visit,
                void *context)
{
	alignas(struct nlmsghdr) char datagram[DATAGRAM_SIZE];
	int visited = 0;

	request->message.nlmsg_seq = ++netlink->sequence;
	if (mnl_socket_sendto(netlink->socket, request, request->message.nlmsg_len) < 0)
		return netlink_fail(netlink, -errno, "");
	for (;;) {
		int left = (int)mnl_socket_recvfrom(netlink->socket, datagram, sizeof(datagram));

		if (left < 0)
			return netlink_fail(netlink, -errno, "");
		for (const struct nlmsghdr *message = (const void *)datagram;
		     mnl_nlmsg_ok(message, left); message = mnl_nlmsg_next(message, &left)) {
			if (message->nlmsg_seq != netlink->sequence)
				continue;
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return visited ? netlink_fail(netlink, visited, "")
				               : read_outcome(netlink, message);
			if (visit && !visited)
				visited = visit(message, context);
		}
	}
}

static const struct nlattr *find(const void *first, const void *end, uint16_t type)
{
	for (const struct nlattr *attribute = first;
	     mnl_attr_ok(attribute, (int)((const char *)end - (const char *)attribute));
	     attribute = mnl_attr_next(attribute))
		if (mnl_attr_get_type(attribute) == type)
			return attribute;
	return NULL;
}

const struct nlattr *netlink_attribute(const struct nlmsghdr *message, size_t header_size,
                                       uint16_t type)
{
	return find(mnl_nlmsg_get_payload_offset(message, header_size),
	            mnl_nlmsg_get_payload_tail(message), type);
}

const struct nlattr *netlink_nested(const struct nlattr *nest, uint16_t type)
{
	return nest ? find(mnl_attr_get_payload(nest), mnl_attr_next(nest), type) : NULL;
}

uint32_t netlink_u32(const struct nlattr *attribute)
{
	return attribute ? mnl_attr_get_u32(attribute) : 0;
}

const char *netlink_text(const struct nlattr *attribute)
{
	return attribute ? mnl_attr_get_str(attribute) : "";
}
