/* Which programs a policy needs on a device, and where each is to sit. Nothing here changes it. */
#pragma once

#include "kernel/needs.h"
#include "kernel/note.h"
#include "kernel/site.h"

/* The jobs that programs do. The one in each lane has the lane's number. */
enum post {
	POST_XDP = LANE_XDP,
	POST_IN = LANE_IN,
	POST_OUT = LANE_OUT,
	POST_DIVERTER,
	POSTS
};

struct placement {
	struct seat seat;            /* SEAT_NONE for a post that is not needed */
	const struct tenant *holder; /* the program of weir's that sits there now, or NULL */
};

struct layout {
	struct placement of[POSTS];
	struct needs needs;
	struct note note;
	bool raw_ip;
	bool adds_clsact;
};

struct layout_options {
	bool force;       /* go behind what cannot be overtaken */
	bool xdp_refused; /* by the driver, just now */
};

/* The layout points into `site`. */
int layout_choose(const struct site *site, const struct policy *policy,
                  struct layout_options options, struct layout *layout, struct error *error);

struct weir_role layout_role(const struct layout *layout, enum post post);

/* Whether a policy with these needs, and ingress on that hook, has a program at the post. */
bool post_is_needed(enum post post, const struct needs *needs, enum weir_hook hook);
/* The program of weir's that serves the post now, or NULL. */
const struct tenant *post_holder(const struct site *site, enum post post);

/* Whether weir made the clsact qdisc that is on the device now. */
bool site_owns_clsact(const struct site *site);
