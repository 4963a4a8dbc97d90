/* Which way each packet of a capture was going. */
#pragma once

#include "policy/plan.h"
#include "replay/packet.h"

#define MAX_ENDS 32

/* Addresses that lie on one side of the interface. */
struct ends {
	struct prefix prefixes[MAX_ENDS];
	uint8_t macs[MAX_ENDS][ETH_ALEN];
	uint32_t prefix_count;
	uint32_t mac_count;
};

/* All zero but for `plan`, until the user or a survey says more. */
struct sides {
	const struct plan *plan;
	bool is_stated;    /* by the user, so that nothing is inferred */
	uint8_t otherwise; /* enum weir_direction: where nothing else tells */
	struct ends local;
	struct ends remote;
};

/* Reads a comma-separated list of addresses, prefixes and MAC addresses. */
int ends_parse(const char *text, struct ends *ends, struct error *error);

/* The direction that the policy's own addresses imply, or -1. */
int direction_by_rules(const struct plan *plan, const struct prefix address[WEIR_SIDES]);
/* Whether a limit or a block names the address, as `any` does. */
bool rules_name(const struct plan *plan, const struct prefix *address);

enum weir_direction sides_direction(const struct sides *sides, const struct packet *packet);
