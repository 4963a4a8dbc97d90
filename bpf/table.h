/*
 * Room in the table of sources. Each rule has a reserve, and all share a pool. A source that finds
 * both used up sweeps the oldest entries for one whose bucket has refilled; failing that, it uses
 * one of its rule's overflow buckets.
 */
#pragma once

#include "clock.h"
#include "presence.h"
#include "tabs.h"

#define SWEEPS_PER_SOURCE 16
/* Outlasts leases and the lag between CPUs, under which a bucket in use can look full. */
#define IDLE_BEFORE_RECLAIM_NS (50 * NS_PER_MS)

enum room {
	ROOM_NONE,
	ROOM_IN_POOL,
	ROOM_IN_RESERVE
};

/* While few sources are new, the filter would only be one more thing to read. */
WEIR_INLINE bool may_have_entry(const struct weir_cpu *cpu, __u64 key)
{
	return cpu->sweeps_left[0] || may_be_present(key);
}

struct words {
	__u64 *of[WEIR_UNITS];
};

WEIR_INLINE struct words words_at(__u64 pair[WEIR_UNITS])
{
	return (struct words){{&pair[WEIR_PACKETS], &pair[WEIR_BYTES]}};
}

WEIR_INLINE bool find_overflow(struct weir_shared *shared, const struct weir_rule *rule,
                               const struct weir_charge *charge, struct words *words)
{
	const __u32 index = weir_overflow_index(rule, charge->key);
	struct weir_rule_state *state;

	if (rule->overflow_size) {
		*words = (struct words){{&shared->overflow[WEIR_PACKETS][index],
		                         &shared->overflow[WEIR_BYTES][index]}};
		return true;
	}
	state = rule_state(shared, weir_scope_rule(charge->who.scope));
	if (!state)
		return false;
	*words = words_at(checked(state)->overflow);
	return true;
}

WEIR_INLINE bool claim(__u32 *used, __u32 size)
{
	if (READ_ONCE(*used) >= size)
		return false;
	if (__sync_fetch_and_add(used, 1) < size)
		return true;
	__sync_fetch_and_add(used, -1);
	return false;
}

GLOBAL int claim_room(__u32 rule_id, __u32 reserve)
{
	struct weir_shared *shared = shared_state();
	struct weir_rule_state *state = shared ? rule_state(shared, rule_id) : NULL;
	const __u32 bank = shape.bank & 1;
	struct weir_room *room;
	__u32 *part;

	if (!state)
		return ROOM_NONE;
	room = &shared->room[bank];
	part = &state->reserve_used[bank];
	if (READ_ONCE(room->used) >= shape.table_size)
		return ROOM_NONE;
	if (!claim(part, reserve)) {
		part = &room->pool_used;
		if (!claim(part, shape.pool_size))
			return ROOM_NONE;
	}
	/* Entries from before a change of policy can exceed the parts that they have now. */
	if (claim(&room->used, shape.table_size))
		return part == &room->pool_used ? ROOM_IN_POOL : ROOM_IN_RESERVE;
	__sync_fetch_and_add(part, -1);
	return ROOM_NONE;
}

/* The reserve of a rule that is gone may by now be counting for another. */
GLOBAL int release_room(__u32 rule_id, __u32 kind, __u32 rule_lives)
{
	struct weir_shared *shared = shared_state();
	struct weir_rule_state *state = shared ? rule_state(shared, rule_id) : NULL;
	const __u32 bank = shape.bank & 1;

	if (!shared)
		return 0;
	__sync_fetch_and_add(&shared->room[bank].used, -1);
	if (kind == ROOM_IN_POOL)
		__sync_fetch_and_add(&shared->room[bank].pool_used, -1);
	else if (rule_lives && state)
		__sync_fetch_and_add(&state->reserve_used[bank], -1);
	return 0;
}

/* Shuts a bucket that has long been full, so that no CPU can charge it any more. */
GLOBAL int shut_if_refilled(__u64 *word, __u32 meter_index, __u64 now)
{
	const struct weir_meter *meter = element(&weir_meters, meter_index);
	__u64 seen;

	if (!word || !meter || now < IDLE_BEFORE_RECLAIM_NS)
		return false;
	seen = READ_ONCE(*word);
	if (!holds_bucket(seen))
		return has_tag(seen, WEIR_WORD_RECLAIMED);
	/* A word that looks wrapped now has wrapped. One that only looks so earlier is in use. */
	if (!weir_looks_wrapped(meter, weir_accrued(meter, seen, weir_supply(meter, now))) &&
	    weir_accrued(meter, seen, weir_supply(meter, now - IDLE_BEFORE_RECLAIM_NS)) <
	            meter->burst)
		return false;
	return __sync_bool_compare_and_swap(word, seen, WEIR_WORD_RECLAIMED);
}

WEIR_INLINE bool shut_source(struct weir_source *source, __u64 key, const struct weir_rule *rule,
                             __u64 now)
{
	const __u32 *meters = rule->meters[WEIR_OWN];
	const __u64 packets = READ_ONCE(*word_of(source, key, WEIR_PACKETS));
	__u64 bytes = READ_ONCE(*word_of(source, key, WEIR_BYTES));

	if (weir_is_banned(rule, READ_ONCE(source->calm_at), now))
		return false;
	/* A packet goes to the first word first, so shutting that one is enough. The second is only
	 * tried on a copy. */
	if (!meters[WEIR_PACKETS])
		return !meters[WEIR_BYTES] ||
		       shut_if_refilled(word_of(source, key, WEIR_BYTES), meters[WEIR_BYTES], now);
	if (meters[WEIR_BYTES] && !shut_if_refilled(&bytes, meters[WEIR_BYTES], now))
		return false;
	return packets == READ_ONCE(*word_of(source, key, WEIR_PACKETS)) &&
	       shut_if_refilled(word_of(source, key, WEIR_PACKETS), meters[WEIR_PACKETS], now);
}

WEIR_INLINE bool delete_source(struct weir_source *source, __u64 key)
{
	release_tab(&source->words[WEIR_PACKETS], key);
	release_tab(&source->words[WEIR_BYTES], key);
	return bpf_map_delete_elem(&weir_sources, &key) == 0;
}

/* Deletes the oldest entry if nothing is lost by it, and else sends it to the back of the queue. */
GLOBAL int sweep(__u64 now)
{
	const struct weir_rule *rule;
	struct weir_source *source;
	__u32 rule_id;
	__u64 queued;
	__u64 key;
	bool lives;

	if (bpf_map_pop_elem(&weir_queue, &queued))
		return false;
	key = queued & ~WEIR_KEY_SPARE_BITS;
	source = find_source(key);
	if (!source)
		return false;
	rule = rule_of(&source->who);
	rule_id = weir_scope_rule(source->who.scope);
	lives = rule && rule->serial == source->who.serial;
	/* A newer serial is that of a rule which another hook already has. */
	if (source->who.serial > shape.newest_serial ||
	    (lives && !shut_source(source, key, rule, now)) || !delete_source(source, key)) {
		bpf_map_push_elem(&weir_queue, &queued, 0);
		return false;
	}
	presence_remove(queued);
	release_room(rule_id, queued & WEIR_KEY_RESERVED ? ROOM_IN_RESERVE : ROOM_IN_POOL, lives);
	return true;
}

WEIR_INLINE __u32 *sweeps_of(struct weir_cpu *cpu)
{
	return &cpu->sweeps_left[cpu->walk.flags & WEIR_WALK_HOT ? 1 : 0];
}

WEIR_INLINE enum room find_room(struct weir_cpu *cpu, __u32 rule_id, __u32 reserve)
{
	enum room room = claim_room(rule_id, reserve);
	__u32 *sweeps = sweeps_of(cpu);

	for (int i = 0; i < SWEEPS_PER_SOURCE && room == ROOM_NONE && *sweeps; i++) {
		--*sweeps;
		if (sweep(cpu->now))
			room = claim_room(rule_id, reserve);
	}
	return room;
}

/* Spares a flood of forged sources the call, once it has used its ration of sweeps. */
WEIR_INLINE bool has_room(struct weir_shared *shared, const struct weir_rule *rule, __u32 rule_id)
{
	const struct weir_room *room = &shared->room[shape.bank & 1];
	const struct weir_rule_state *state;

	if (likely(room->used >= shape.table_size))
		return false;
	state = rule_state(shared, rule_id);
	return room->pool_used < shape.pool_size ||
	       (state && state->reserve_used[shape.bank & 1] < rule->reserve);
}
