/* The units that quantities are read and written in. */
#pragma once

#include <stdint.h>

#include "shared/terms.h"

#define KIB 1024ULL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define NS_PER_MIN (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MIN)
#define NS_PER_DAY (24 * NS_PER_HOUR)

struct unit {
	const char *name;
	uint64_t size;
	uint8_t written; /* whether weir writes it too; such units come smallest first */
};

/* Each ends with a unit without a name. */
extern const struct unit packet_rate_units[]; /* in packets a second */
extern const struct unit bit_units[];         /* in bits */
extern const struct unit byte_units[];        /* nft's, in bits */
extern const struct unit size_units[];        /* in bytes */
extern const struct unit time_units[];        /* in nanoseconds */
