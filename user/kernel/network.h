/*
 * The networks that an interface serves. They include those of the devices stacked on it: the
 * port of a bridge or a bond has no address, and a trunk's addresses are on its VLANs.
 */
#pragma once

#include "kernel/link.h"
#include "policy/prefix.h"

struct subnet {
	struct prefix own; /* this host's address */
	struct prefix prefix;
};

/* Starts all zero, and needs network_free() even after a failure. */
struct network {
	struct netlink netlink;
	struct links links; /* all of them, by index */
	bool *served;       /* for each of those */
	struct {
		struct subnet *at;
		size_t count;
	} subnets;
};

struct endpoint {
	struct prefix address;
	uint16_t port;
};

struct connection {
	struct endpoint local;
	struct endpoint remote;
};

int network_read(unsigned int ifindex, struct network *network, struct error *error);
void network_free(struct network *network);

/* Whether the connection's packets may cross the interface, either way. */
bool network_carries(struct network *network, const struct connection *connection);

/* The single address in `bytes`, of AF_INET or AF_INET6. An IPv4-mapped one becomes IPv4. */
struct prefix host_prefix(int address_family, const void *bytes);
