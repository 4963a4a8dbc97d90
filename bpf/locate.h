/* From a charge to the words of its bucket. */
#pragma once

#include "table.h"

/* Where a charge's tokens are. */
struct bucket {
	const struct weir_rule *rule;
	const __u32 *meters;
	struct words words;
	struct weir_source *source; /* NULL for a total or an overflow bucket */
};

WEIR_INLINE bool is_total(const struct weir_charge *charge)
{
	return uses(WEIR_USES_TOTALS) && (charge->step_flags & WEIR_STEP_TOTAL);
}

WEIR_INLINE __u32 tokens_of(const struct weir_packet *packet, enum weir_unit unit)
{
	return unit == WEIR_PACKETS ? packet->packets : packet->bytes;
}

WEIR_INLINE __s64 cost_of(const struct weir_packet *packet, enum weir_unit unit)
{
	return weir_parts(unit, tokens_of(packet, unit));
}

WEIR_INLINE bool open_total(const struct weir_charge *charge, struct bucket *bucket)
{
	struct weir_rule_state *state = state_of(&charge->who);

	if (!state)
		return false;
	bucket->meters = bucket->rule->meters[WEIR_TOTAL];
	bucket->words = words_at(checked(state)->total);
	return true;
}

WEIR_INLINE bool open_bucket(const struct weir_cpu *cpu, const struct weir_charge *charge,
                             struct bucket *bucket)
{
	const bool in_table = !is_total(charge) && !(charge->state & WEIR_CHARGE_OVERFLOW);
	struct weir_source *source =
	        in_table && may_have_entry(cpu, charge->key) ? find_source(charge->key) : NULL;
	struct weir_shared *shared;

	/* Has the counters fetched from memory together with the start of the entry. */
	if (source)
		(void)READ_ONCE(source->counts[WEIR_COLUMN_PASSED].bytes);
	*bucket = (struct bucket){.rule = rule_of(&charge->who)};
	if (!bucket->rule)
		return false;
	if (is_total(charge))
		return open_total(charge, bucket);
	bucket->meters = bucket->rule->meters[WEIR_OWN];
	if (!source) {
		shared = shared_state();
		return shared && find_overflow(shared, bucket->rule, charge, &bucket->words);
	}
	bucket->source = source;
#pragma unroll
	for (int unit = 0; unit < WEIR_UNITS; unit++)
		bucket->words.of[unit] =
		        uses_unit(unit) ? word_of(source, charge->key, unit) : &source->words[unit];
	return true;
}
