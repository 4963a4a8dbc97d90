/*
 * A filter that tells of most sources without an entry that they have none. It is small enough to
 * stay in a cache, where a look in the table costs a flood of forged sources two trips to memory.
 * A word holds a byte of the key of each of seven entries, and in its top byte counts any further.
 */
#pragma once

#include "state.h"

#define PRESENCE_ONES 0x0001010101010101ULL
#define PRESENCE_FURTHER (1ULL << 56)
#define PRESENCE_TRIES 3

WEIR_INLINE __u64 *presence_word(__u64 key)
{
	return element(&weir_presence, (key >> 32) * shape.presence_words >> 32);
}

WEIR_INLINE __u64 presence_byte(__u64 key)
{
	const __u64 byte = key >> 24 & 0xff;

	return byte + !byte;
}

/* 0 if no place has that byte. Otherwise its lowest bit is the top one of such a place. */
WEIR_INLINE __u64 places_with(__u64 word, __u64 byte)
{
	const __u64 differences = word ^ byte * PRESENCE_ONES;

	return (differences - PRESENCE_ONES) & ~differences & PRESENCE_ONES << 7;
}

WEIR_INLINE bool may_be_present(__u64 key)
{
	const __u64 *place = presence_word(key);
	const __u64 word = place ? READ_ONCE(*place) : 0;

	return word >= PRESENCE_FURTHER || places_with(word, presence_byte(key));
}

/* Turns one place from `from` to `to`. Returns whether it did. */
GLOBAL int presence_swap(__u64 key, __u64 from, __u64 to)
{
	__u64 *place = presence_word(key);

	for (int i = 0; i < PRESENCE_TRIES && place; i++) {
		const __u64 word = READ_ONCE(*place);
		const __u64 places = places_with(word, from);
		const __u64 first = (places & -places) >> 7;

		if (!places)
			break;
		if (__sync_bool_compare_and_swap(place, word, word ^ (from ^ to) * first))
			return true;
	}
	return false;
}

WEIR_INLINE void presence_count(__u64 key, __u64 change)
{
	__u64 *place = presence_word(key);

	if (place)
		__sync_fetch_and_add(place, change * PRESENCE_FURTHER);
}

/* Before the entry is made. Returns the key as presence_remove() needs it. */
WEIR_INLINE __u64 presence_add(__u64 key)
{
	if (presence_swap(key, 0, presence_byte(key)))
		return key;
	presence_count(key, 1);
	return key | WEIR_KEY_FURTHER;
}

/* After the entry is gone. A byte that loses every race stays, and costs only a needless look. */
WEIR_INLINE void presence_remove(__u64 queued)
{
	if (queued & WEIR_KEY_FURTHER)
		presence_count(queued, -1);
	else
		presence_swap(queued, presence_byte(queued), 0);
}
