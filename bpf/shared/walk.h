/* The packet in hand and what is being decided of it. It is kept in each CPU's state, where the
 * program's functions can all reach it without the verifier following it from one to the next. */
#pragma once

#include "shape.h"

#define WEIR_CHARGE_ROOM 512 /* a power of two, so that a mask bounds an index */
#define WEIR_PROTOCOL_HIDDEN 256
#define WEIR_NO_REFUSER 0xffffffffU

enum weir_packet_flag {
	WEIR_HAS_PORTS = 1 << 0,
	WEIR_HIDES_PORTS = 1 << 1,
	WEIR_IS_SYN = 1 << 2,          /* and no ACK */
	WEIR_IS_LINK_CONTROL = 1 << 3, /* neighbour discovery or DHCP */
	WEIR_IS_DHCP = 1 << 4,
	WEIR_ONLY_CLAIMS_PROTOCOL = 1 << 5,
};

struct weir_packet {
	struct weir_address address[WEIR_SIDES];
	__u32 packets; /* more than 1 for GRO and GSO */
	__u32 bytes;
	__be16 port[WEIR_SIDES];
	__u16 protocol;
	__u16 network_offset;
	__u32 flags;
	__u8 family;
	__u8 ecn; /* 0 unless it can carry a mark of congestion */
};

/* Beside the verdicts: another program counts this packet. */
#define WEIR_UNCOUNTED WEIR_VERDICTS

enum weir_effect {
	WEIR_SETS_DSCP = 1 << 0,
	WEIR_SETS_CE = 1 << 1,
};

struct weir_outcome {
	__u32 mark;
	__u32 mark_mask;
	__u8 verdict;
	__u8 effects;
	__u8 dscp;
};

enum weir_charge_state {
	WEIR_CHARGE_COUNTS = 1 << 0,   /* for its rule */
	WEIR_CHARGE_TAKEN = 1 << 1,    /* from the bucket */
	WEIR_CHARGE_IN_ROW = 1 << 2,   /* counted in the source's entry, under `verdict` */
	WEIR_CHARGE_OVERFLOW = 1 << 3, /* the source has no entry */
	WEIR_CHARGE_WANTS_ROOM = 1 << 4,
	WEIR_CHARGE_WANTS_TAB = 1 << 5,
};

/* One bucket that governs the packet. */
struct weir_charge {
	struct weir_identity who;
	__u64 key;
	__u32 step_flags;
	__u8 state;
	__u8 verdict;
	__u16 chain; /* the index of its chain's first charge */
};

enum weir_walk_flag {
	WEIR_WALK_HOT = 1 << 0,         /* worth a slot */
	WEIR_WALK_DEFERRED = 1 << 1,    /* tc has the last word */
	WEIR_WALK_ONCE = 1 << 2,        /* the outcome holds for no other packet */
	WEIR_WALK_FINE_CLOCK = 1 << 3,  /* a refusal's end needs the exact time */
	WEIR_WALK_BY_SIZE = 1 << 4,     /* a smaller packet might not be refused */
	WEIR_WALK_OVERFLOW = 1 << 5,    /* some source had no entry */
	WEIR_WALK_STILL_EMPTY = 1 << 6, /* `refuser` has nothing left for the next packet */
	WEIR_WALK_ONLY_LIMITS = 1 << 7, /* no allow or block matched */
	WEIR_WALK_NO_TAB = 1 << 8,      /* the first charge that is not prepaid has none */
};

struct weir_walk {
	struct weir_packet packet;
	__u64 flow;
	__u64 selectors;
	__u64 wait_ns;
	__u32 flags;
	__u32 prepaid; /* the first charges, which the light path has made */
	__u32 charge_count;
	struct weir_outcome outcome;
	__u32 dropper; /* the charge that dropped it */
	/* Only for a hot flow: how long the outcome holds, and what can be leased. */
	__u64 until;
	__u32 spare_packets;
	__u32 lease_units; /* a bit for each */
	__u32 refuser;     /* the rule whose refusal the flow's slot holds, or WEIR_NO_REFUSER */
	struct weir_charge charges[WEIR_CHARGE_ROOM];
};

_Static_assert(WEIR_CHARGE_ROOM >= WEIR_MAX_GROUPS * (1 + WEIR_MAX_TOTALS),
               "every charge has room");
