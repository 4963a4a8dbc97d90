/* Taking tokens from one word, on any number of CPUs, without a lock or a loop. */
#pragma once

#include "state.h"

enum take_result {
	TAKE_DONE,
	TAKE_SHORT,
	TAKE_CHECK_CLOCK, /* nothing was taken: read the clock and ask again, with clock_checked */
	TAKE_GONE,        /* nothing was taken: the bucket is not in this word */
};

struct take {
	__s64 cost;
	__s64 floor; /* the lowest level to leave: below 0 to borrow, above it for a lease */
	__s64 extra; /* to take as well if it is there; otherwise set to 0 */
	__u64 now;
	bool clock_checked;
	/* The entry that holds the word, if any, and whose it should be. */
	const struct weir_source *source;
	const struct weir_identity *who;
	__s64 level; /* as it was found */
};

WEIR_INLINE bool has_tag(__u64 word, __u64 tag)
{
	return (word & WEIR_TAG_MASK) == tag;
}

WEIR_INLINE bool holds_bucket(__u64 word)
{
	return likely(word & WEIR_WORD_COUNTS) || has_tag(word, WEIR_WORD_UNUSED);
}

/* Not on the way out, nor another source's. */
WEIR_INLINE bool is_usable(const struct weir_source *source, const struct weir_identity *who)
{
	return !has_tag(READ_ONCE(source->words[WEIR_PACKETS]), WEIR_WORD_RECLAIMED) &&
	       !has_tag(READ_ONCE(source->words[WEIR_BYTES]), WEIR_WORD_RECLAIMED) &&
	       weir_same_identity(&source->who, who);
}

/* A deleted entry and its tab are reused at once, though another CPU may still point to them. */
WEIR_INLINE bool is_gone(const struct take *take, __u64 word)
{
	return !holds_bucket(word) || (take->source && !is_usable(take->source, take->who));
}

WEIR_INLINE bool falls_short(const struct weir_meter *meter, const struct take *take)
{
	return weir_shortfall(meter, take->level, take->cost) > -take->floor;
}

WEIR_INLINE void give_back(__u64 *word, __s64 cost)
{
	if (READ_ONCE(*word) & WEIR_WORD_COUNTS)
		__sync_fetch_and_add(word, -cost);
}

WEIR_INLINE enum take_result take_as_seen(const struct weir_meter *meter, __u64 *word, __u64 seen,
                                          struct take *take)
{
	const __u64 supply = weir_supply(meter, take->now);
	const __s64 accrued = weir_accrued(meter, seen, supply);
	__u64 found;

	if (unlikely(is_gone(take, seen)))
		return TAKE_GONE;
	if (unlikely(weir_looks_wrapped(meter, accrued)) && !take->clock_checked)
		return TAKE_CHECK_CLOCK;
	take->level = weir_cap(meter, accrued);
	if (falls_short(meter, take))
		return TAKE_SHORT;
	if (take->extra && take->level - take->cost - take->extra < take->floor)
		take->extra = 0;
	found = __sync_val_compare_and_swap(
	        word, seen, weir_word(meter, take->level - take->cost - take->extra, supply));
	if (likely(found == seen))
		return TAKE_DONE;
	take->extra = 0;
	if (is_gone(take, found))
		return TAKE_GONE;

	/* The CPU that won has just capped the level, which leaves an addition, and that cannot
	 * lose. */
	found = __sync_fetch_and_add(word, take->cost);
	if (!holds_bucket(found))
		return TAKE_GONE;
	take->level = weir_accrued(meter, found, supply);
	if (!falls_short(meter, take))
		return TAKE_DONE;
	give_back(word, take->cost);
	return TAKE_SHORT;
}

WEIR_INLINE enum take_result take_tokens(const struct weir_meter *meter, __u64 *word,
                                         struct take *take)
{
	return take_as_seen(meter, word, READ_ONCE(*word), take);
}

/* For leases, and for weir's own fixed allowances. Returns whether it took them. */
GLOBAL int take_plainly(__u64 *word, __u32 meter_index, __s64 cost, __u64 now, __u32 as_lease)
{
	const struct weir_meter *meter = element(&weir_meters, meter_index);
	struct take take = {.cost = cost, .now = now, .clock_checked = !as_lease};

	if (!word || !meter)
		return false;
	take.floor = as_lease ? meter->lease_floor : 0;
	return take_tokens(meter, word, &take) == TAKE_DONE;
}

WEIR_INLINE bool take_ration(__u64 *word, __u32 meter_index, __u32 packets, __u64 now)
{
	return take_plainly(word, meter_index, weir_parts(WEIR_PACKETS, packets), now, false);
}
