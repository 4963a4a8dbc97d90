/*
 * A filter that tells of most sources without an entry that they have none. It is small enough to
 * stay in a cache, where a look in the table costs a flood of forged sources two trips to memory.
 * A word holds a print of the key of each of six entries, and in its top bits counts any further.
 * Those have their prints in the annex, whose words are alike.
 */
#pragma once

#include "state.h"

#define PRINT_BITS 10
#define PRESENCE_ONES 0x0004010040100401ULL
#define PRESENCE_FURTHER (1ULL << 60)
#define PRESENCE_TRIES 3

WEIR_INLINE __u64 *presence_word(__u64 key, bool in_annex)
{
	if (in_annex)
		return element(&weir_presence,
		               shape.presence_words +
		                       ((__u64)((__u32)key >> 3 << 13) *
		                                weir_annex_words(shape.presence_words) >>
		                        32));
	return element(&weir_presence, (key >> 32) * shape.presence_words >> 32);
}

WEIR_INLINE __u64 print_of(__u64 key)
{
	return (__u32)key >> (32 - PRINT_BITS) ?: 1;
}

/* 0 if no place has that print. Otherwise its lowest bit is the top one of such a place. */
WEIR_INLINE __u64 places_with(__u64 word, __u64 print)
{
	const __u64 differences = word ^ print * PRESENCE_ONES;

	return (differences - PRESENCE_ONES) & ~differences & PRESENCE_ONES << (PRINT_BITS - 1);
}

WEIR_INLINE __u64 read_presence(__u64 key, bool in_annex)
{
	const __u64 *place = presence_word(key, in_annex);

	return likely(place) ? READ_ONCE(*place) : 0;
}

WEIR_INLINE bool may_be_present(__u64 key)
{
	__u64 word = read_presence(key, false);

	if (unlikely(places_with(word, print_of(key))))
		return true;
	if (likely(word < PRESENCE_FURTHER))
		return false;
	word = read_presence(key, true);
	return word >= PRESENCE_FURTHER || places_with(word, print_of(key));
}

/* Turns one place from `from` to `to`. Returns whether it did. */
GLOBAL int presence_swap(__u64 *place, __u64 from, __u64 to)
{
	for (int i = 0; i < PRESENCE_TRIES && place; i++) {
		const __u64 word = READ_ONCE(*place);
		const __u64 places = places_with(word, from);
		const __u64 first = (places & -places) >> (PRINT_BITS - 1);

		if (!places)
			break;
		if (__sync_bool_compare_and_swap(place, word, word ^ (from ^ to) * first))
			return true;
	}
	return false;
}

/* After the entry is gone. A print that loses every race stays, and costs only a needless look. */
GLOBAL int presence_remove(__u64 queued)
{
#pragma unroll
	for (int in_annex = 0; in_annex < 2; in_annex++) {
		__u64 *place = presence_word(queued, in_annex);

		if (!(queued & WEIR_KEY_FURTHER << in_annex))
			return presence_swap(place, print_of(queued), 0);
		if (place)
			__sync_fetch_and_add(place, -PRESENCE_FURTHER);
	}
	return 0;
}

/* Before the entry is made. Returns the flags that presence_remove() needs in its key. */
WEIR_INLINE __u64 presence_add(__u64 key)
{
	__u64 flags = 0;

#pragma unroll
	for (int in_annex = 0; in_annex < 2; in_annex++) {
		__u64 *place = presence_word(key, in_annex);

		if (presence_swap(place, 0, print_of(key)))
			break;
		if (place)
			__sync_fetch_and_add(place, PRESENCE_FURTHER);
		flags |= WEIR_KEY_FURTHER << in_annex;
	}
	return flags;
}

/* Whether a count is about to wrap, for which over 20 keys must meet in one word. */
WEIR_INLINE bool is_crowded(__u64 key)
{
	return read_presence(key, false) >= 14 * PRESENCE_FURTHER ||
	       read_presence(key, true) >= 14 * PRESENCE_FURTHER;
}
