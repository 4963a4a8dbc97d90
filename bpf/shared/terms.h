/* The terms and limits that the policy, the CLI and the BPF program have in common. */
#pragma once

#include <linux/types.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

#define WEIR_SET_TICK_NS (4 * NS_PER_MS) /* of the clock that tests and replay set */

#define WEIR_MAX_RULES 101000 /* 100,000 limits, with room for allow and block rules */
#define WEIR_MAX_SELECTORS 64 /* distinct protocol and port matches on an interface */
#define WEIR_MAX_GROUPS 64    /* for each direction and family */
#define WEIR_MAX_TOTALS 4     /* nested around one address */

/* What a bucket's word can hold; see bucket.h. */
#define WEIR_MAX_PACKET_RATE 1000000000ULL /* a second */
#define WEIR_MAX_BIT_RATE 1000000000000ULL /* a second */
#define WEIR_MAX_PACKET_BURST 1000000000ULL
#define WEIR_MAX_BYTE_BURST (16ULL << 40)
#define WEIR_MAX_TIME_NS (NS_PER_S * 86400 * 366) /* a rate's period, or a ban */
#define WEIR_MAX_DELAY_NS (NS_PER_S * 10)

#define WEIR_MIN_SOURCES 16
#define WEIR_DEFAULT_SOURCES 262144
#define WEIR_MAX_SOURCES 16777216

/* The values below are stored with an attached policy: add to them, never renumber. */

enum weir_direction {
	WEIR_IN,
	WEIR_OUT,
	WEIR_DIRECTIONS
};
enum weir_family {
	WEIR_IPV4,
	WEIR_IPV6,
	WEIR_FAMILIES
};
enum weir_side {
	WEIR_FROM,
	WEIR_TO,
	WEIR_SIDES
};
enum weir_unit {
	WEIR_PACKETS,
	WEIR_BYTES,
	WEIR_UNITS
};
enum weir_verb {
	WEIR_ALLOW,
	WEIR_BLOCK,
	WEIR_LIMIT
};

enum weir_action {
	WEIR_DROP,
	WEIR_MARK,
	WEIR_DSCP,
	WEIR_ECN,
	WEIR_DELAY,
	WEIR_BAN,
	WEIR_MONITOR,
};

/* Where several rules govern a packet, the interface counts it under the highest. */
enum weir_verdict {
	WEIR_PASSED,
	WEIR_MONITORED,
	WEIR_MARKED,
	WEIR_DELAYED,
	WEIR_DROPPED,
	WEIR_VERDICTS,
};

struct weir_count {
	__u64 packets;
	__u64 bytes;
};

struct weir_tally {
	struct weir_count of[WEIR_VERDICTS];
};
