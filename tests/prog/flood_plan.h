/* What flood.c and its BPF program have in common. */
#pragma once

#include <linux/types.h>

#define FLOOD_MAX_CPUS 64

/* One CPU's orders and results, in a cache line of its own. */
struct flood_plan {
	__u32 source_at; /* the offset of the 32 bits to vary */
	__u32 first;
	__u32 sources;
	__u32 count;
	__u32 sent;
	__u32 passed;
	__u32 dropped;
} __attribute__((aligned(64)));
