/* The places on a device where a program can sit, and how one is put there. */
#pragma once

#include "kernel/link.h"

/* The points on a packet's path. In each, programs and filters run one after another. */
enum lane {
	LANE_XDP,
	LANE_IN,
	LANE_OUT,
	LANES
};

enum seat_kind {
	SEAT_NONE,
	SEAT_XDP,
	SEAT_TCX,    /* ahead of every filter; Linux 6.6 and later */
	SEAT_FILTER, /* cls_bpf */
};

struct seat {
	enum seat_kind kind;
	enum lane lane;
	uint16_t priority; /* of a filter */
	uint32_t handle;   /* of a filter */
};

/* How every version of weir knows the filter that sends waiting packets to the IFB. */
#define DIVERTER_NAME "weir-divert"

struct program {
	int fd;                 /* or -1 for none */
	unsigned int divert_to; /* for the diverter, the index of the IFB */
};

#define NO_PROGRAM ((struct program){.fd = -1})

/*
 * Replaces `old` with `new` in one step; either may be NO_PROGRAM. A new tcx program goes first,
 * and a new filter first among those of its priority. Returns 0, or -errno with the reason in
 * `netlink`.
 */
int seat_swap(struct netlink *netlink, unsigned int ifindex, const struct seat *seat,
              struct program old, struct program new);

uint32_t lane_filter_parent(enum lane lane);
/* The attach type for the bpf() call. */
int lane_tcx_type(enum lane lane);
