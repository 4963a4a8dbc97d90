/* Lending a word to a tab, finding it there, and counting on its slip. See shared/tab.h. */
#pragma once

#include "report.h"

WEIR_INLINE struct weir_tab_line *tab_line(__u64 key)
{
	return element(&weir_tabs, weir_tab_line_of(key, shape.tab_lines));
}

WEIR_INLINE struct weir_tab *tab_at(struct weir_tab_line *line, __u64 place)
{
	return &line->tabs[opaque(place) % WEIR_TABS_PER_LINE];
}

/* The one tab that can have this slip. A branch on which it is would mostly be mispredicted. */
WEIR_INLINE struct weir_tab *likeliest_tab(struct weir_tab_line *line, __u64 blank)
{
	__u64 place = 0;

#pragma unroll
	for (__u64 i = 1; i < WEIR_TABS_PER_LINE; i++)
		place |= i &
		         (__s64)opaque(((line->tabs[i].slip ^ blank) / WEIR_SLIP_OPEN) - 1) >> 63;
	return tab_at(line, place);
}

/* WEIR_TABS_PER_LINE if there is none. */
WEIR_INLINE __u64 free_place(const struct weir_tab_line *line)
{
	__u64 place = 0;

	while (place < WEIR_TABS_PER_LINE && READ_ONCE(line->tabs[place].slip))
		place++;
	return place;
}

WEIR_INLINE bool has_free_tab(__u64 key)
{
	const struct weir_tab_line *line = tab_line(key);

	return line && free_place(checked(line)) < WEIR_TABS_PER_LINE;
}

/* The tab that an entry's word is lent to, or NULL. */
WEIR_INLINE struct weir_tab *borrower_of(const __u64 *home, __u64 key)
{
	const __u64 word = READ_ONCE(*home);
	struct weir_tab_line *line = weir_is_lent(word) ? tab_line(key) : NULL;

	return line ? tab_at(checked(line), word) : NULL;
}

WEIR_INLINE __u64 *word_of(struct weir_source *source, __u64 key, enum weir_unit unit)
{
	struct weir_tab *tab = borrower_of(&source->words[unit], key);

	return tab ? &tab->word : &source->words[unit];
}

WEIR_INLINE enum weir_unit sole_unit(const struct weir_rule *rule, enum weir_bucket_kind kind)
{
	if (!uses_unit(WEIR_BYTES))
		return WEIR_PACKETS;
	return rule->meters[kind][WEIR_PACKETS] ? WEIR_PACKETS : WEIR_BYTES;
}

/* Most forged sources send no second packet. And each packet over the limit needs the entry, unless
 * the flow is hot enough for a slot to count those. */
WEIR_INLINE bool deserves_tab(const struct weir_cpu *cpu, const struct weir_source *source)
{
	return source->counts[WEIR_COLUMN_PASSED].packets &&
	       ((cpu->walk.flags & WEIR_WALK_HOT) || is_calm(source->calm_at, cpu->now));
}

/* A packet that another CPU gives back just as the word moves is lost. None can be owed to a full
 * bucket, and one that leases to a hot flow can spare it. */
WEIR_INLINE bool may_move(const struct weir_cpu *cpu, const struct weir_meter *meter, __u64 word)
{
	if (!(word & WEIR_WORD_COUNTS))
		return false;
	return ((cpu->walk.flags & WEIR_WALK_HOT) && meter->least_refusal_ns) ||
	       weir_accrued(meter, word, weir_supply(meter, cpu->now)) >= meter->burst;
}

WEIR_INLINE const struct weir_meter *sole_meter_of(const struct weir_rule *rule)
{
	return rule ? element(&weir_meters, rule->sole_meters[WEIR_OWN]) : NULL;
}

GLOBAL int can_lend(const struct weir_cpu *cpu, const struct weir_source *source,
                    const struct weir_charge *charge)
{
	const struct weir_rule *rule = charge ? rule_of(&charge->who) : NULL;
	const struct weir_meter *meter = sole_meter_of(rule);

	return cpu && source && meter && has_free_tab(charge->key) &&
	       may_move(cpu, meter, source->words[sole_unit(rule, WEIR_OWN)]);
}

/* The tab opens last, so that a source never has two words to take from. */
GLOBAL int lend_word(const struct weir_cpu *cpu, const struct weir_charge *charge)
{
	const struct weir_rule *rule = cpu && charge ? rule_of(&charge->who) : NULL;
	const struct weir_meter *meter = sole_meter_of(rule);
	struct weir_source *source = meter ? find_source(charge->key) : NULL;
	struct weir_tab_line *line = source ? tab_line(charge->key) : NULL;
	struct weir_tab *tab;
	__u64 claimed;
	__u64 supply;
	__u64 blank;
	__u64 place;
	__u64 *home;
	__u64 word;
	bool lent;

	if (!line)
		return false;
	home = &source->words[sole_unit(rule, WEIR_OWN)];
	word = READ_ONCE(*home);
	if (!may_move(cpu, meter, word) || !weir_same_identity(&source->who, &charge->who))
		return false;
	blank = weir_blank_slip(charge->key, sole_unit(rule, WEIR_OWN));
	claimed = (blank & ~WEIR_SLIP_OPEN) | 1;
	place = free_place(line);
	tab = tab_at(line, place);
	if (place == WEIR_TABS_PER_LINE || !__sync_bool_compare_and_swap(&tab->slip, 0, claimed))
		return false;
	/* Capped, as a CPU that loses a race for it expects. */
	supply = weir_supply(meter, cpu->now);
	tab->word = weir_word(meter, weir_level(meter, word, supply), supply);
	lent = __sync_bool_compare_and_swap(home, word, WEIR_WORD_LENT + place);
	__sync_val_compare_and_swap(&tab->slip, claimed, lent ? blank : 0);
	return lent;
}

/* For an entry that is about to be deleted. */
WEIR_INLINE void release_tab(__u64 *home, __u64 key)
{
	struct weir_tab *tab = borrower_of(home, key);

	if (!tab)
		return;
	tab->word = WEIR_WORD_RECLAIMED;
	__sync_lock_test_and_set(home, WEIR_WORD_RECLAIMED);
	tab->slip = 0;
}

/* Counts the packet in its source's entry, along with what is on the slip. */
GLOBAL int settle_tab(const struct weir_packet *packet, struct weir_tab *tab, __u64 key,
                      __u64 blank)
{
	struct weir_source *source = find_source(key);
	struct weir_count owed = {};
	__u64 slip;

	if (!packet || !tab || !source)
		return 0;
	slip = READ_ONCE(tab->slip);
	if (weir_slip_is(slip, blank) && __sync_bool_compare_and_swap(&tab->slip, slip, blank))
		owed = weir_slip_count(slip);
	add_atomically(&source->counts[WEIR_COLUMN_PASSED], owed.packets + packet->packets,
	               owed.bytes + packet->bytes);
	return 0;
}

/* `slip` is as it was just read. */
WEIR_INLINE void count_on_tab(const struct weir_packet *packet, struct weir_tab *tab, __u64 slip,
                              __u64 key)
{
	const __u64 with_bytes = slip + packet->bytes;
	const __u64 counted = with_bytes + ((__u64)packet->packets << WEIR_SLIP_BYTE_BITS);

	if (unlikely((slip ^ with_bytes) >> WEIR_SLIP_BYTE_BITS || !weir_slip_is(counted, slip) ||
	             !__sync_bool_compare_and_swap(&tab->slip, slip, counted)))
		settle_tab(packet, tab, key, slip & ~WEIR_SLIP_COUNTS);
}
