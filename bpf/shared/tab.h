/*
 * Tabs. A look in the hash map costs two trips to memory, one after the other. So the entry of a
 * light source lends its word to a tab, which is in a cache line that the source's key alone picks.
 * The entry keeps the rest, and the tab until it is reclaimed.
 */
#pragma once

#include "hash.h"

#define WEIR_TABS_PER_LINE 4

/* A slip has from the top: 41 bits of the key, this flag, and packets and bytes that have passed
 * and are not yet in the entry. A free tab's is 0. */
#define WEIR_SLIP_OPEN (1ULL << 22)
#define WEIR_SLIP_COUNTS (WEIR_SLIP_OPEN - 1)
#define WEIR_SLIP_BYTE_BITS 16

struct weir_tab {
	__u64 word;
	__u64 slip;
};

/* weir_tabs */
struct weir_tab_line {
	struct weir_tab tabs[WEIR_TABS_PER_LINE];
};

WEIR_INLINE __u32 weir_tab_line_of(__u64 key, __u32 lines)
{
	return (key >> 32) * lines >> 32;
}

/* The slip of an open tab with nothing counted. */
WEIR_INLINE __u64 weir_blank_slip(__u64 key, enum weir_unit unit)
{
	return (key ^ (__u64)unit << 3) << 20 | WEIR_SLIP_OPEN;
}

WEIR_INLINE int weir_slip_is(__u64 slip, __u64 blank)
{
	return (slip ^ blank) <= WEIR_SLIP_COUNTS;
}

WEIR_INLINE struct weir_count weir_slip_count(__u64 slip)
{
	return (struct weir_count){(slip & WEIR_SLIP_COUNTS) >> WEIR_SLIP_BYTE_BITS, (__u16)slip};
}

WEIR_INLINE int weir_is_lent(__u64 word)
{
	return (word & WEIR_TAG_MASK) / WEIR_TABS_PER_LINE == WEIR_WORD_LENT / WEIR_TABS_PER_LINE;
}
