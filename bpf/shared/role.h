/* Where a program runs, and which part of the decision falls to it. */
#pragma once

#include <linux/types.h>

enum weir_hook {
	WEIR_XDP,
	WEIR_TC
};

/* XDP cannot set a mark or a departure time. With such ingress rules the work is split. */
enum weir_stage {
	WEIR_WHOLE, /* in XDP, `mark` and `delay` are then counted but have no effect */
	WEIR_FRONT, /* XDP: all but the rules that need tc */
	WEIR_BACK,  /* tc behind it: those rules */
};

struct weir_role {
	__u8 hook;      /* enum weir_hook */
	__u8 direction; /* enum weir_direction */
	__u8 stage;     /* enum weir_stage */
	__u8 raw_ip;    /* tc on a device without a link header */
};

/* tc ingress leaves this in skb->cb[WEIR_DIVERT_CB] of a packet that has a departure time. */
#define WEIR_DIVERT_MAGIC 0x77e1d1feU
#define WEIR_DIVERT_CB 4
