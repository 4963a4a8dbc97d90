/*
 * Finds a tc program a seat ahead of everyone else's. A filter or program that runs first can end
 * a packet's way through the lane, and the packet would then escape its limit.
 */
#pragma once

#include "kernel/layout.h"

struct seating {
	const struct site *site;
	bool ingress_only; /* the device has an `ingress` qdisc where clsact would go */
	bool force;
};

/* Sets the post's placement, and `behind` in the note. The diverter is placed before POST_IN. */
int seating_place(const struct seating *seating, enum post post, struct layout *layout,
                  struct error *error);
