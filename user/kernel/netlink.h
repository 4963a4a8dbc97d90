/* Netlink requests and their answers, with the kernel's own words for a refusal. */
#pragma once

#include <libmnl/libmnl.h>
#include <stdint.h>

#include "base/error.h"

struct netlink {
	struct mnl_socket *socket;
	uint32_t sequence;
	char reason[256]; /* why the last request failed */
};

/* Build on `message` with libmnl's mnl_attr_put() and its kin. */
union netlink_request {
	struct nlmsghdr message;
	char room[1024];
};

/* `netlink` starts all zero, and may be closed even if it was never opened. */
int netlink_open(struct netlink *netlink, int bus, struct error *error);
void netlink_close(struct netlink *netlink);

/* Starts a request, and returns its zeroed family header (struct ifinfomsg, say). */
void *netlink_begin(union netlink_request *request, uint16_t type, uint16_t flags,
                    size_t header_size);

/* Returns 0, or -errno to fail the request. It must not use the same socket. */
typedef int netlink_visitor(const struct nlmsghdr *message, void *context);

/*
 * Sends a request or a dump, and shows each message of the answer to `visit`, which may be NULL.
 * Returns 0, or -errno with `reason` set.
 */
int netlink_ask(struct netlink *netlink, union netlink_request *request, netlink_visitor *visit,
                void *context);

/* Sets `reason` to `words` or, if they are empty, to those for `code` (-errno), and returns it. */
int netlink_fail(struct netlink *netlink, int code, const char *words);

/* Each returns NULL for an attribute that is not there; `nest` may be NULL. */
const struct nlattr *netlink_attribute(const struct nlmsghdr *message, size_t header_size,
                                       uint16_t type);
const struct nlattr *netlink_nested(const struct nlattr *nest, uint16_t type);

/* A missing attribute reads as 0, or as the empty string. */
uint32_t netlink_u32(const struct nlattr *attribute);
const char *netlink_text(const struct nlattr *attribute);
