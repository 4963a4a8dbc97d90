/* From a packet to the rules and buckets that govern it. */
#pragma once

#include "state.h"

/* The selectors that the packet's protocol, ports and flags match. */
WEIR_INLINE __u64 match_selectors(const struct weir_packet *packet)
{
	const volatile struct weir_selectors *selectors = &shape.selectors;
	__u64 matched = selectors->by_protocol[packet->family & 1][(__u8)packet->protocol];

	if (likely(packet->flags & WEIR_HAS_PORTS)) {
		if (!(packet->flags & WEIR_IS_SYN))
			matched = opaque(matched & ~selectors->need_syn);
		if (selectors->by_port[WEIR_FROM])
			matched &= cell(selectors->by_port[WEIR_FROM] + packet->port[WEIR_FROM]);
		if (selectors->by_port[WEIR_TO])
			matched &= cell(selectors->by_port[WEIR_TO] + packet->port[WEIR_TO]);
		return matched;
	}
	if (packet->protocol == WEIR_PROTOCOL_HIDDEN)
		matched = ~(selectors->allows & selectors->need_protocol);
	if (packet->flags & WEIR_ONLY_CLAIMS_PROTOCOL)
		matched &= ~(selectors->allows & selectors->need_protocol);
	if (packet->flags & WEIR_HIDES_PORTS)
		return matched & ~(selectors->allows & selectors->need_ports);
	return matched & ~selectors->need_ports;
}

WEIR_INLINE bool span_starts_by(__u32 spans, __u32 span, const struct weir_address *address,
                                __u32 family)
{
	__u64 high;

	if (family == WEIR_IPV4)
		return cell(spans + span) >> 32 <= address->high >> 32;
	high = cell(spans + span * WEIR_IPV6_SPAN_CELLS);
	if (high != address->high)
		return high < address->high;
	return cell(spans + span * WEIR_IPV6_SPAN_CELLS + 1) <= address->low;
}

/* The step of the last span that starts at or before the address, among those of an index cell. */
GLOBAL int search_spans(const struct weir_address *address, __u32 family, __u32 spans, __u64 entry)
{
	__u32 first = entry;
	__u32 further = entry >> 32;

	if (!address)
		return 0;
	for (__u32 depth = 0; depth < shape.search_depth && further; depth++) {
		const __u32 half = (further + 1) / 2;

		if (span_starts_by(spans, first + half, address, family)) {
			first += half;
			further -= half;
		} else {
			further = half - 1;
		}
	}
	return (int)cell(spans + (family == WEIR_IPV4 ? first : first * WEIR_IPV6_SPAN_CELLS + 2));
}

WEIR_INLINE enum weir_side as_side(__u64 side)
{
	return is_built_for(WEIR_USES_TO) ? side & 1 : WEIR_FROM;
}

WEIR_INLINE enum weir_side side_of(const volatile struct weir_group *group)
{
	return is_built_for(WEIR_USES_TO) ? as_side(group->side) : WEIR_FROM;
}

/* 0 if the address has no chain. */
WEIR_INLINE __u64 find_index_cell(const volatile struct weir_group *group,
                                  const struct weir_packet *packet)
{
	const struct weir_address *address = &packet->address[side_of(group)];
	const volatile struct weir_table *table = &group->table;
	__u64 offset;
	__u64 place;

	if (!uses(WEIR_USES_TABLES) || !table->index_size)
		return group->step;
	offset = address->high < table->lowest ? 0 : address->high - table->lowest;
	place = offset >> table->shift;
	if (place >= table->index_size) {
		place = table->index_size - 1;
	} else if (table->sieve) {
		const __u64 part = offset >> (table->shift - WEIR_PART_BITS);

		if (likely(weir_sieve_bits(part) &
		           ~cell(table->sieve + (part >> WEIR_WORD_PART_BITS))))
			return 0;
	}
	return cell(table->index + place);
}

WEIR_INLINE __u32 find_chain(const volatile struct weir_group *group,
                             const struct weir_packet *packet)
{
	const __u64 entry = find_index_cell(group, packet);

	if (!uses(WEIR_USES_TABLES) || !(entry >> 32))
		return entry;
	return search_spans(&packet->address[side_of(group)], packet->family, group->table.spans,
	                    entry);
}

WEIR_INLINE bool group_applies(const volatile struct weir_group *group,
                               const struct weir_walk *walk)
{
	const struct weir_address *other = &walk->packet.address[!side_of(group)];

	if (uses(WEIR_USES_SELECTORS) && !(walk->selectors & group->selector))
		return false;
	return !uses(WEIR_USES_FILTERS) ||
	       ((other->high & group->filter_mask.high) == group->filter.high &&
	        (other->low & group->filter_mask.low) == group->filter.low);
}

/* 0 if the group has nothing for the packet. */
WEIR_INLINE __u32 first_step_in(const volatile struct weir_group *group,
                                const struct weir_walk *walk)
{
	if (is_built_for(WEIR_USES_ALLOW_OR_BLOCK) && (walk->flags & WEIR_WALK_ONLY_LIMITS) &&
	    group->verb != WEIR_LIMIT)
		return 0;
	return group_applies(group, walk) ? find_chain(group, &walk->packet) : 0;
}

WEIR_INLINE bool name_charge(struct weir_charge *charge, __u32 step_index,
                             const struct weir_address *address)
{
	const struct weir_step *step = element(&weir_steps, step_index);
	struct weir_identity who;

	if (unlikely(!step))
		return false;
	who = (struct weir_identity){
	        .address = {address->high & step->netmask.high, address->low & step->netmask.low},
	        .serial = step->serial,
	        .scope = step->scope,
	};
	charge->step_flags = step->flags;
	charge->key = weir_source_key(shape.identity_seeds, &who);
	charge->who = who;
	return true;
}

WEIR_INLINE void list_charges(struct weir_cpu *cpu, __u32 first_step, enum weir_side side)
{
	struct weir_walk *walk = &cpu->walk;
	const __u32 chain = walk->charge_count;

	for (__u32 i = 0; i < longest_chain(); i++) {
		struct weir_charge *charge = charge_at(cpu, chain + i);

		if (!name_charge(charge, first_step + i, &walk->packet.address[side]))
			return;
		if (walk->charge_count++ >= walk->prepaid)
			charge->state = 0;
		charge->verdict = WEIR_PASSED;
		charge->chain = chain;
		if (stage() != WEIR_WHOLE && (charge->step_flags & WEIR_STEP_NEEDS_TC))
			walk->flags |= WEIR_WALK_DEFERRED;
		if (charge->step_flags & WEIR_STEP_LAST)
			return;
	}
}

#define FOR_EACH_GROUP(group, walk)                                                                \
	for (struct groups each = groups_of(walk); ((group) = current_group(&each)); each.index++)

struct groups {
	const volatile struct weir_group *first;
	__u32 count;
	__u32 index;
};

/* The verifier ends the loop by the first bound. The mask spares newer ones a second pass. */
WEIR_INLINE const volatile struct weir_group *current_group(const struct groups *groups)
{
	const volatile struct weir_group *group = groups->first;

	if (groups->index >= most_groups() || groups->index >= groups->count)
		return NULL;
	if (is_built_for(WEIR_USES_SEVERAL_GROUPS))
		group += opaque(groups->index) % WEIR_MAX_GROUPS;
	__builtin_assume(group != NULL);
	return group;
}

WEIR_INLINE struct groups groups_of(const struct weir_walk *walk)
{
	const __u32 family = walk->packet.family & 1;

	return (struct groups){shape.groups[family], shape.group_count[family], 0};
}

WEIR_INLINE bool is_in_sketch(const volatile struct weir_sketch *sketch,
                              const struct weir_address *address)
{
	const __u64 part = (address->high - sketch->lowest) >> sketch->shift;

	return part < WEIR_SKETCH_PARTS &&
	       sketch->parts[opaque(part / 64) % (WEIR_SKETCH_PARTS / 64)] >> part % 64 & 1;
}

/* A quick look, which can err towards true. */
WEIR_INLINE bool may_be_governed(const struct weir_walk *walk)
{
	const volatile struct weir_outline *outline = &shape.outlines[walk->packet.family & 1];
	const struct weir_address *addresses = walk->packet.address;

	return (uses(WEIR_USES_SELECTORS) && (walk->selectors & outline->selectors)) ||
	       is_in_sketch(&outline->sketches[WEIR_FROM], &addresses[WEIR_FROM]) ||
	       (uses(WEIR_USES_TO | WEIR_USES_FILTERS) &&
	        is_in_sketch(&outline->sketches[WEIR_TO], &addresses[WEIR_TO]));
}

/* Lists the packet's charges and returns their verb. An allow or a block comes first and alone. */
WEIR_INLINE enum weir_verb match_groups(struct weir_cpu *cpu)
{
	const struct weir_walk *walk = &cpu->walk;
	const volatile struct weir_group *group;

	FOR_EACH_GROUP (group, walk) {
		const __u32 first_step = first_step_in(group, walk);

		if (!first_step)
			continue;
		list_charges(cpu, first_step, side_of(group));
		if (uses(WEIR_USES_ALLOW_OR_BLOCK) && group->verb != WEIR_LIMIT)
			return group->verb;
	}
	return WEIR_LIMIT;
}

/* Inlined, its loops would add to the stack under each charge, which Linux 6.1 limits. */
GLOBAL int match_apart(struct weir_cpu *cpu)
{
	return cpu ? match_groups(cpu) : WEIR_LIMIT;
}
