/* Making a source's entry, and moving it there from its overflow bucket. */
#pragma once

#include "table.h"

/* Apart from admit(), since the kernel adds up the stacks of nested calls. */
GLOBAL int insert_source(const struct weir_charge *charge, __u32 room, __u64 now)
{
	struct weir_source source = {.words = {WEIR_WORD_UNBORN, WEIR_WORD_UNBORN},
	                             .calm_at = (weir_hash_finish(now) >> 48 & WEIR_LIFE)
	                                                ?: WEIR_LIFE};
	__u64 queued;
	__u64 key;

	if (!charge)
		return false;
	source.who = charge->who;
	key = charge->key;
	queued = key | presence_add(key) | (room == ROOM_IN_RESERVE ? WEIR_KEY_RESERVED : 0);
	if (bpf_map_update_elem(&weir_sources, &key, &source, BPF_NOEXIST)) {
		presence_remove(queued);
		return false;
	}
	bpf_map_push_elem(&weir_queue, &queued, 0);
	return true;
}

/* Gives the charge's source an entry if there is room. The clock has just been read. */
WEIR_INLINE void admit(struct weir_cpu *cpu, const struct weir_charge *charge)
{
	const struct weir_rule *rule = rule_of(&charge->who);
	enum room room;

	if (!rule || is_crowded(charge->key))
		return;
	room = find_room(cpu, weir_scope_rule(charge->who.scope), rule->reserve);
	if (room != ROOM_NONE && !insert_source(charge, room, cpu->now))
		release_room(weir_scope_rule(charge->who.scope), room, true);
}

/*
 * A source may have been spending its overflow bucket, and must not get a second burst. So its
 * entry starts at that level, which is read only once every CPU can see the entry. A CPU that takes
 * from the overflow bucket then looks for the entry again, and so one of the two sees the other.
 */
GLOBAL int give_first_word(struct weir_source *source, const struct weir_charge *charge,
                           __u64 *overflow, __u32 unit, __u64 now)
{
	const struct weir_rule *rule = charge ? rule_of(&charge->who) : NULL;
	const struct weir_rule_state *state = rule ? state_of(&charge->who) : NULL;
	const struct weir_meter *meter;
	__u64 *home;
	__u64 unborn;
	__u64 word;

	if (!source || !overflow || !state)
		return 0;
	unit = opaque(unit) & 1;
	meter = element(&weir_meters, shape.first_twin + rule->meters[WEIR_OWN][unit]);
	home = &source->words[unit];
	unborn = READ_ONCE(*home);
	if (!meter || !has_tag(unborn, WEIR_WORD_UNBORN))
		return 0;
	/* An atomic read, which cannot overtake the insertion. */
	word = __sync_val_compare_and_swap(overflow, 0, 0);
	word = weir_first_word(meter, word, READ_ONCE(state->stocks_used_until), now);
	if (word != WEIR_WORD_UNUSED)
		__sync_fetch_and_or(&source->calm_at, WEIR_INHERITED);
	__sync_val_compare_and_swap(home, unborn, word);
	return 0;
}

/* The first word comes last, and so tells of both. */
WEIR_INLINE void give_first_level(struct weir_source *source, const struct weir_charge *charge,
                                  __u64 now)
{
	const struct weir_rule *rule = rule_of(&charge->who);
	struct weir_shared *shared = shared_state();
	struct words overflow;

	if (!rule || !shared || !find_overflow(shared, rule, charge, &overflow))
		return;
	give_first_word(source, charge, overflow.of[WEIR_BYTES], WEIR_BYTES, now);
	give_first_word(source, charge, overflow.of[WEIR_PACKETS], WEIR_PACKETS, now);
}

/* False if there is an entry for the key, but the charge cannot use it. */
GLOBAL int make_entry_ready(const struct weir_charge *charge, __u64 now)
{
	struct weir_source *source = charge ? find_source(charge->key) : NULL;

	if (!source)
		return true;
	if (!is_usable(source, &charge->who))
		return false;
	if (has_tag(READ_ONCE(source->words[WEIR_PACKETS]), WEIR_WORD_UNBORN))
		give_first_level(source, charge, now);
	return true;
}

GLOBAL int has_usable_entry(const struct weir_charge *charge)
{
	const struct weir_source *source = charge ? find_source(charge->key) : NULL;

	return source && is_usable(source, &charge->who);
}

WEIR_INLINE bool has_moved_in(const struct weir_charge *charge)
{
	return unlikely(may_be_present(charge->key)) && has_usable_entry(charge);
}
