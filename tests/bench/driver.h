/* What the driver program sends on one CPU, and what became of it. */
#pragma once

#include <linux/types.h>

#define DRIVER_CPUS 1024
#define DRIVER_PORTS 4

struct drive {
	__u64 random;
	__u64 sources; /* up to 2^32, which is every address */
	__u64 passed;
	__u64 dropped;
	/* Taken in the program, since an XDP test run also waits for RCU before and after. */
	__u64 began_at;
	__u64 ended_at;
	__u32 lead_in; /* packets before the timing starts, which bring buckets to a steady state */
	__u32 packets; /* in all */
	__u32 seed;    /* picks which addresses those are */
	__u16 source_at;
	__u16 port_at;
	__be16 ports[DRIVER_PORTS]; /* each source keeps to one */
} __attribute__((aligned(128)));
