/*
 * The fast path. For a few ms a CPU remembers a hot flow's outcome in a slot: that it is refused,
 * or that tokens have been leased for it from each of its buckets. Its packets then touch nothing
 * that another CPU does. A flow is all that the policy tells apart in a packet.
 */
#pragma once

#include "match.h"
#include "meter.h"

#define HOT_PACKETS 4 /* in one tick */
#define FLOODER_CHECK_NS (1ULL << 27)
#define UNLIMITED 0x7fffffffU
#define OVERDRAWN 0x8000000080000000ULL

WEIR_INLINE __u64 address_term(const struct weir_packet *packet, enum weir_family family,
                               enum weir_side side)
{
	const volatile struct weir_address *netmask = &shape.flow.netmask[family][side];
	const volatile __u64 *seeds = shape.flow.address_seeds[side];
	const __u64 high = packet->address[side].high & netmask->high;
	__u64 sum = (side == WEIR_FROM ? shape.flow.start[family] : 0) + (high >> 32) * seeds[0];

	if (family == WEIR_IPV4)
		return sum;
	sum += (__u32)high * seeds[1];
	if (uses(WEIR_USES_LONG_PREFIXES))
		sum += weir_hash_term(packet->address[side].low & netmask->low, seeds[2], seeds[3]);
	return sum;
}

WEIR_INLINE __u64 side_term(const struct weir_packet *packet, enum weir_side side)
{
	return likely(packet->family == WEIR_IPV4) ? address_term(packet, WEIR_IPV4, side)
	                                           : address_term(packet, WEIR_IPV6, side);
}

WEIR_INLINE __u64 flow_of(const struct weir_walk *walk)
{
	const struct weir_packet *packet = &walk->packet;
	__u64 sum = side_term(packet, WEIR_FROM);

	/* A ruled-out branch still costs the loading of its condition, so these share one. */
	if (uses(WEIR_USES_TO | WEIR_USES_ECN)) {
		if (uses(WEIR_USES_TO))
			sum += side_term(packet, WEIR_TO);
		if (uses(WEIR_USES_ECN) && packet->ecn)
			sum += shape.flow.ecn_seed;
	}
	sum = weir_hash_finish(sum);
	/* Last, as they are the last to arrive from memory. */
	if (uses(WEIR_USES_SELECTORS))
		sum += weir_hash_term(walk->selectors, shape.flow.selector_seeds[0],
		                      shape.flow.selector_seeds[1]);
	return sum;
}

/* A flow can have this slot or its neighbour. */
WEIR_INLINE __u64 first_slot(__u64 flow)
{
	return flow >> (64 - WEIR_SLOT_BITS);
}

WEIR_INLINE __u16 tag_of(__u64 flow)
{
	return flow >> 32;
}

WEIR_INLINE struct weir_slot *slot_find(struct weir_cpu *cpu, __u64 flow)
{
	__u64 place = first_slot(flow);
	struct weir_slot *slot;

	if (unlikely(cpu->slot_tags[place] != tag_of(flow))) {
		place = opaque(place ^ 1) % WEIR_SLOTS;
		if (cpu->slot_tags[place] != tag_of(flow))
			return NULL;
	}
	slot = &cpu->slots[place];
	barrier_var(slot); /* or its address is worked out again for each field */
	__builtin_assume(slot != NULL);
	return likely(slot->flow == flow) ? slot : NULL;
}

WEIR_INLINE bool slot_holds(const struct weir_cpu *cpu, const struct weir_slot *slot, __u64 left)
{
	return likely(cpu->now < slot->until && !(left & OVERDRAWN) &&
	              cpu->walk.packet.bytes >= slot->least_bytes);
}

WEIR_INLINE __u64 allowance_after(const struct weir_cpu *cpu, const struct weir_slot *slot)
{
	return slot->allowance - weir_allowance(cpu->walk.packet.packets, cpu->walk.packet.bytes);
}

/* For a slot that needs the fine clock, or has counters that a regular one cannot. */
GLOBAL int slot_serve_irregular(struct weir_cpu *cpu, struct weir_slot *slot)
{
	if (!cpu || !slot)
		return false;
	if (slot->flags & WEIR_SLOT_FINE_CLOCK)
		clock_read(cpu);
	if (!slot_holds(cpu, slot, allowance_after(cpu, slot)))
		return false;
	slot->allowance = allowance_after(cpu, slot);
	for (int i = 0; i < WEIR_SLOT_COUNTERS && slot->counters[i] != WEIR_NO_COUNTER; i++)
		count_packet(cpu, slot->counters[i]);
	return true;
}

WEIR_INLINE int regular_counters(void)
{
	return most_charges() > 1 ? WEIR_SLOT_COUNTERS : 2;
}

/* If the slot's outcome holds for the packet, counts it and returns true. Counting to a counter
 * that nobody reads is cheaper than a branch that depends on the flow. */
WEIR_INLINE bool slot_serve(struct weir_cpu *cpu, struct weir_slot *slot)
{
	const struct weir_count size = {cpu->walk.packet.packets, cpu->walk.packet.bytes};
	const __u64 left = allowance_after(cpu, slot);

	if (unlikely(slot->is_irregular))
		return slot_serve_irregular(cpu, slot);
	if (!slot_holds(cpu, slot, left))
		return false;
	slot->allowance = left;
	count_on_cpu(cpu, slot->counters[0], size);
	count_on_cpu(cpu, slot->counters[1], size);
	if (most_charges() > 1) {
		count_on_cpu(cpu, slot->counters[2], size);
		count_on_cpu(cpu, slot->counters[3], size);
	}
	return true;
}

/* Flows compete for a cell. A newcomer takes it one time in four, so that a hot flow gets there
 * soon and a crowd of cold ones seldom drives it out. */
WEIR_INLINE bool is_hot(struct weir_cpu *cpu, __u64 flow)
{
	__u32 *candidate = &cpu->candidates[flow >> (64 - WEIR_CANDIDATE_BITS)];
	const __u32 name = (__u32)((flow >> 20) + cpu->tick) * HOT_PACKETS;
	const __u32 seen = *candidate - name;

	if (likely(seen >= HOT_PACKETS)) {
		*candidate = cpu->clock_reuses % 4 ? *candidate : name;
		return false;
	}
	if (seen == HOT_PACKETS - 1)
		return true;
	++*candidate;
	return false;
}

WEIR_INLINE bool is_still_hot(const struct weir_cpu *cpu, const struct weir_slot *slot)
{
	return cpu->now < slot->until + WEIR_SLOT_LIFE_NS && weir_slot_used(slot).packets > 1;
}

/* The rule of a slot that holds one rule's refusal and nothing else, and is far from used up. With
 * bans, only the packet that finds a bucket empty may say so. */
WEIR_INLINE __u32 refuser_of(const struct weir_slot *slot)
{
	const __u64 half = weir_allowance(1U << 30, 1U << 30);

	if (uses(WEIR_USES_BAN) || slot->counters[1] < WEIR_FIRST_RULE_COUNTER ||
	    slot->counters[2] != WEIR_NO_COUNTER || slot->outcome.verdict == WEIR_PASSED ||
	    slot->granted != weir_allowance(UNLIMITED, UNLIMITED) ||
	    (slot->allowance & half) != half)
		return WEIR_NO_REFUSER;
	return weir_counter_rule(slot->counters[1]);
}

/* `slot` is the flow's, if it was hot already. */
WEIR_INLINE void walk_as_hot(struct weir_cpu *cpu, __u64 flow, const struct weir_slot *slot)
{
	struct weir_walk *walk = &cpu->walk;

	walk->flags = WEIR_WALK_HOT |
	              (slot && (slot->flags & WEIR_SLOT_ONLY_LIMITS) ? WEIR_WALK_ONLY_LIMITS : 0);
	walk->flow = flow;
	walk->until = cpu->now + WEIR_SLOT_LIFE_NS;
	walk->spare_packets = UNLIMITED;
	walk->lease_units = 0;
	walk->refuser = slot ? refuser_of(slot) : WEIR_NO_REFUSER;
}

WEIR_INLINE bool is_one_frame(const struct weir_packet *packet)
{
	return packet->packets == 1 && packet->bytes <= 0xffff;
}

/* A flooder's refusal has run out, and the packet most likely passes. Several times a second one
 * takes the full path all the same, so that its entry goes on showing the excess. */
WEIR_INLINE bool is_flooders_turn(const struct weir_walk *walk, const struct weir_slot *slot)
{
	return walk->refuser != WEIR_NO_REFUSER && (walk->flags & WEIR_WALK_ONLY_LIMITS) &&
	       is_one_frame(&walk->packet) && (slot->until ^ walk->until) < FLOODER_CHECK_NS;
}

WEIR_INLINE void slot_set_term(struct weir_slot *slot, const struct weir_walk *walk)
{
	slot->until = walk->until;
	slot->least_bytes = walk->flags & WEIR_WALK_BY_SIZE ? walk->packet.bytes : 0;
	slot->flags = (walk->flags & WEIR_WALK_FINE_CLOCK ? WEIR_SLOT_FINE_CLOCK : 0) |
	              (walk->flags & WEIR_WALK_ONLY_LIMITS ? WEIR_SLOT_ONLY_LIMITS : 0);
	slot->is_irregular |= slot->flags & WEIR_SLOT_FINE_CLOCK;
}

WEIR_INLINE bool slot_prolong(struct weir_cpu *cpu)
{
	struct weir_slot *slot = slot_find(cpu, cpu->walk.flow);

	if (slot)
		slot_set_term(slot, &cpu->walk);
	return slot;
}

/* A flooding source takes each token as it comes, and its slot's refusal then holds again. */
WEIR_INLINE bool slot_renew(struct weir_cpu *cpu)
{
	const struct weir_walk *walk = &cpu->walk;
	const __u32 verdict = walk->outcome.verdict;

	if ((walk->flags & (WEIR_WALK_STILL_EMPTY | WEIR_WALK_ONCE | WEIR_WALK_OVERFLOW)) !=
	    WEIR_WALK_STILL_EMPTY)
		return false;
	if (verdict != WEIR_PASSED &&
	    weir_scope_rule(charge_at(cpu, walk->dropper)->who.scope) != walk->refuser)
		return false;
	return slot_prolong(cpu);
}

/* Adds what went through a slot to its sources' rows, and empties it. */
WEIR_INLINE void slot_flush(struct weir_slot *slot, const struct weir_slot_sources *sources)
{
	const struct weir_count used = weir_slot_used(slot);
	slot->granted = slot->allowance;
	for (int i = 0; i < WEIR_SLOT_SOURCES && used.packets && sources->keys[i]; i++) {
		struct weir_source *source = find_source(sources->keys[i] & ~WEIR_KEY_SPARE_BITS);
		__u64 column = sources->keys[i] & WEIR_KEY_SPARE_BITS;

		if (source && (source->calm_at & WEIR_LIFE) == sources->lives[i] &&
		    is_below(&column, WEIR_COLUMNS))
			add_atomically(&source->counts[column], used.packets, used.bytes);
	}
}

/* The flow's own slot, else one that has run out, else WEIR_SLOTS. */
WEIR_INLINE __u64 slot_choose(const struct weir_cpu *cpu, __u64 flow)
{
	const __u64 first = first_slot(flow);
	const __u64 second = opaque(first ^ 1) % WEIR_SLOTS;

	if (cpu->slots[first].flow == flow)
		return first;
	if (cpu->slots[second].flow == flow)
		return second;
	if (cpu->slots[first].until <= cpu->now)
		return first;
	return cpu->slots[second].until <= cpu->now ? second : WEIR_SLOTS;
}

WEIR_INLINE bool draft_counter(struct weir_draft *draft, __u32 counter)
{
	__u64 place = draft->counter_count++;

	if (!is_below(&place, WEIR_SLOT_COUNTERS))
		return false;
	draft->slot.counters[place] = counter;
	draft->slot.is_irregular |=
	        counter >= WEIR_CPU_COUNTERS || place >= (__u64)regular_counters();
	return true;
}

/* False if a slot cannot stand for this charge. */
WEIR_INLINE bool draft_charge(struct weir_cpu *cpu, __u32 index, struct weir_draft *draft)
{
	const struct weir_charge *charge = charge_at(cpu, index);
	__u64 place;

	if ((charge->state & WEIR_CHARGE_COUNTS) &&
	    !draft_counter(draft,
	                   weir_rule_counter(weir_scope_rule(charge->who.scope), charge->verdict)))
		return false;
	if (charge->state & WEIR_CHARGE_IN_ROW) {
		const struct weir_source *source = find_source(charge->key);

		place = draft->source_count++;
		if (!source || !is_below(&place, WEIR_SLOT_SOURCES))
			return false;
		draft->sources.keys[place] = charge->key | column_of(charge->verdict);
		draft->sources.lives[place] = source->calm_at & WEIR_LIFE;
	}
	return !(charge->state & WEIR_CHARGE_TAKEN) ||
	       lease_charge(cpu, index, draft->lease_packets);
}

GLOBAL int draft_one_of_several(struct weir_cpu *cpu, __u32 index, struct weir_draft *draft)
{
	return cpu && draft && draft_charge(cpu, index, draft);
}

WEIR_INLINE bool needs_lease(const struct weir_walk *walk)
{
	return walk->lease_units && walk->outcome.verdict != WEIR_DROPPED;
}

WEIR_INLINE bool can_remember(const struct weir_walk *walk)
{
	if ((walk->flags & (WEIR_WALK_HOT | WEIR_WALK_ONCE)) != WEIR_WALK_HOT)
		return false;
	return !needs_lease(walk) ||
	       (walk->spare_packets >= LEAST_LEASE_PACKETS && !(walk->flags & WEIR_WALK_OVERFLOW));
}

/* Twice what the flow used of its last lease, so that it soon needs one a slot's life. */
WEIR_INLINE __u32 lease_size(const struct weir_walk *walk, const struct weir_slot *slot)
{
	const __u64 used = slot->flow == walk->flow ? weir_slot_used(slot).packets : 0;
	const __u32 most = UNLIMITED / walk->packet.bytes;
	__u64 packets = 2 * (used / walk->packet.packets + LEAST_LEASE_PACKETS);

	if (packets > walk->spare_packets)
		packets = walk->spare_packets;
	return packets < most ? packets : most;
}

WEIR_INLINE __u64 allowance_of(const struct weir_walk *walk, __u64 lease_packets)
{
	const __u32 units = needs_lease(walk) ? walk->lease_units : 0;

	return weir_allowance(
	        units & 1 << WEIR_PACKETS ? lease_packets * walk->packet.packets : UNLIMITED,
	        units & 1 << WEIR_BYTES ? lease_packets * walk->packet.bytes : UNLIMITED);
}

GLOBAL int slot_remember(struct weir_cpu *cpu)
{
	const struct weir_walk *walk;
	struct weir_draft *draft;
	struct weir_slot *slot;
	__u64 place;

	if (!cpu)
		return 0;
	walk = &cpu->walk;
	place = slot_choose(cpu, walk->flow);
	if (!is_below(&place, WEIR_SLOTS))
		return 0;
	slot = &cpu->slots[place];
	draft = &cpu->draft;
	*draft = (struct weir_draft){.slot.counters = {WEIR_NO_COUNTER, WEIR_NO_COUNTER,
	                                               WEIR_NO_COUNTER, WEIR_NO_COUNTER},
	                             .lease_packets = lease_size(walk, slot)};
	draft_counter(draft, weir_interface_counter(shape.role.direction, walk->outcome.verdict));
	for (__u32 i = 0; i < most_charges() && i < walk->charge_count; i++)
		if (!(most_charges() == 1 ? draft_charge(cpu, 0, draft)
		                          : draft_one_of_several(cpu, i, draft)))
			return 0;
	if ((walk->flags & WEIR_WALK_OVERFLOW) && !draft_counter(draft, WEIR_OVERFLOW_COUNTER))
		return 0;

	draft->slot.flow = walk->flow;
	slot_set_term(&draft->slot, walk);
	draft->slot.outcome = walk->outcome;
	draft->slot.granted = draft->slot.allowance = allowance_of(walk, draft->lease_packets);
	slot_flush(slot, &cpu->slot_sources[place]);
	*slot = draft->slot;
	cpu->slot_tags[place] = tag_of(walk->flow);
	cpu->slot_sources[place] = draft->sources;
	return 0;
}
