/*
 * Stocks. In a flood every CPU would write to every overflow bucket, and wait for its cache line
 * each time. So where the burst has room for that, a CPU takes several packets' tokens at once.
 */
#pragma once

#include "take.h"

/* New entries must be able to tell that stocks are in use. A CPU asks this before it looks for the
 * source's entry, so one that is made after that look sees the same. */
WEIR_INLINE bool stocks_are_announced(struct weir_shared *shared, const struct weir_charge *charge,
                                      __u64 now)
{
	const struct weir_rule_state *state =
	        rule_state(shared, weir_scope_rule(charge->who.scope));

	return likely(state && now < READ_ONCE(checked(state)->stocks_used_until));
}

WEIR_INLINE void announce_stocks(struct weir_shared *shared, const struct weir_charge *charge,
                                 __u64 now)
{
	struct weir_rule_state *state = rule_state(shared, weir_scope_rule(charge->who.scope));

	if (state && now >= READ_ONCE(checked(state)->stocks_used_until))
		__sync_lock_test_and_set(&state->stocks_used_until, now + WEIR_STOCK_NS);
}

/* A stock that an earlier rate left is as good, if it is no larger. */
WEIR_INLINE bool take_from_stock(const struct weir_meter *meter, __u16 *stock, __u32 tokens)
{
	if (unlikely(*stock < tokens || *stock > meter->stock))
		return false;
	*stock -= tokens;
	return true;
}

/* Takes for the packet and, if the bucket has that much, for a full stock. */
WEIR_INLINE enum take_result take_and_stock(const struct weir_meter *meter, __u64 *word,
                                            __u16 *stock, enum weir_unit unit, struct take *take)
{
	const __u32 held = *stock > meter->stock ? 0 : *stock;
	enum take_result result;

	take->extra = weir_parts(unit, meter->stock - held);
	result = take_tokens(meter, word, take);
	if (result == TAKE_DONE && take->extra)
		*stock = meter->stock;
	return result;
}
