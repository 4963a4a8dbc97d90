/* The full path: match a packet, charge each of its buckets, and settle on one outcome. */
#pragma once

#include "slots.h"

WEIR_INLINE bool stands_aside(const struct weir_shared *shared)
{
	const __u32 hook = stage() == WEIR_BACK ? WEIR_XDP : shape.role.hook;

	return shape.role.direction == WEIR_IN && (shared->idle_hooks & 1U << hook);
}

/* Of a deferred packet's chains, XDP takes those that can only drop, and tc the rest. */
WEIR_INLINE bool is_for_this_stage(const struct weir_walk *walk, const struct weir_charge *charge)
{
	if (stage() == WEIR_WHOLE || !(walk->flags & WEIR_WALK_DEFERRED))
		return true;
	return !(charge->step_flags & WEIR_STEP_DROP_ONLY) == (stage() == WEIR_BACK);
}

WEIR_INLINE bool is_due(struct weir_cpu *cpu, const struct weir_charge *charge)
{
	const struct weir_charge *first = charge_at(cpu, charge->chain);
	const struct weir_rule *rule;

	if (!is_for_this_stage(&cpu->walk, charge))
		return false;
	/* A drop is final, but the source must not escape another rule's ban by it. */
	if (cpu->walk.outcome.verdict == WEIR_DROPPED) {
		rule = uses(WEIR_USES_BAN) ? rule_of(&charge->who) : NULL;
		return rule && rule->action == WEIR_BAN && !is_total(charge);
	}
	return !is_total(charge) || is_total(first) || (first->state & WEIR_CHARGE_TAKEN);
}

WEIR_INLINE void note_verdict(struct weir_walk *walk, const struct weir_charge *charge, __u32 index)
{
	if (charge->verdict > walk->outcome.verdict) {
		walk->outcome.verdict = charge->verdict;
		walk->dropper = index;
	}
}

WEIR_INLINE void meter_each(struct weir_cpu *cpu)
{
	for (__u32 i = 0; i < most_charges() && i < cpu->walk.charge_count; i++) {
		const struct weir_charge *charge = charge_at(cpu, i);

		if (i < cpu->walk.prepaid || !is_due(cpu, charge))
			continue;
		charge_fully(cpu, i);
		note_verdict(&cpu->walk, charge, i);
	}
}

/* To all but the rule that dropped it and that chain's source, the packet never came. */
WEIR_INLINE void undo_for_drop(struct weir_cpu *cpu, __u32 index, struct weir_charge *charge)
{
	struct weir_walk *walk = &cpu->walk;
	const struct weir_charge *dropper = charge_at(cpu, walk->dropper);

	if (index == walk->dropper)
		return;
	charge->state &= ~WEIR_CHARGE_COUNTS;
	/* XDP has charged these, and would go on doing so past a slot. */
	if (stage() == WEIR_BACK && !is_for_this_stage(walk, charge) &&
	    !(walk->packet.flags & WEIR_IS_LINK_CONTROL)) {
		charge->state |= WEIR_CHARGE_TAKEN | WEIR_CHARGE_IN_ROW;
		walk->flags |= WEIR_WALK_ONCE;
	}
	if (charge->state & (WEIR_CHARGE_TAKEN | WEIR_CHARGE_IN_ROW))
		amend_charge(cpu, index, index == dropper->chain ? WEIR_DROPPED : WEIR_UNCOUNTED);
}

/* A rule counts a packet once, though it has both a rate for each source and a total. */
WEIR_INLINE void merge_with_own(struct weir_cpu *cpu, struct weir_charge *total)
{
	const struct weir_charge *own = charge_at(cpu, total->chain);

	total->state &= ~WEIR_CHARGE_COUNTS;
	if (total->verdict > own->verdict)
		amend_charge(cpu, total->chain, total->verdict);
}

GLOBAL int reconcile_charge(struct weir_cpu *cpu, __u32 index)
{
	if (!cpu)
		return 0;
	if (cpu->walk.outcome.verdict == WEIR_DROPPED)
		undo_for_drop(cpu, index, charge_at(cpu, index));
	else
		merge_with_own(cpu, charge_at(cpu, index));
	return 0;
}

/* XDP and the tc program behind it both see the packet; exactly one counts it. */
WEIR_INLINE bool counts_here(const struct weir_walk *walk)
{
	const bool deferred = walk->flags & WEIR_WALK_DEFERRED;

	if (stage() == WEIR_FRONT)
		return !deferred || walk->outcome.verdict == WEIR_DROPPED;
	return stage() == WEIR_WHOLE || deferred;
}

/* Only tc knows whether a deferred packet passed, so it counts for XDP's limits too. */
WEIR_INLINE void assign_count(const struct weir_walk *walk, struct weir_charge *charge)
{
	if (stage() == WEIR_WHOLE || !(walk->flags & WEIR_WALK_DEFERRED) ||
	    walk->outcome.verdict == WEIR_DROPPED)
		return;
	if (stage() == WEIR_FRONT)
		charge->state &= ~WEIR_CHARGE_COUNTS;
	else if ((charge->step_flags & (WEIR_STEP_DROP_ONLY | WEIR_STEP_SAME_RULE)) ==
	         WEIR_STEP_DROP_ONLY)
		charge->state |= WEIR_CHARGE_COUNTS;
}

WEIR_INLINE void count_rule(struct weir_cpu *cpu, struct weir_charge *charge)
{
	assign_count(&cpu->walk, charge);
	if (charge->state & WEIR_CHARGE_COUNTS)
		count_for_rule(cpu, charge, charge->verdict);
}

WEIR_INLINE void meter_several(struct weir_cpu *cpu)
{
	meter_each(cpu);
	for (__u32 i = 0; i < most_charges() && i < cpu->walk.charge_count; i++) {
		const struct weir_charge *charge = charge_at(cpu, i);

		if (cpu->walk.outcome.verdict == WEIR_DROPPED ||
		    (charge->step_flags & WEIR_STEP_SAME_RULE))
			reconcile_charge(cpu, i);
	}
	for (__u32 i = 0; i < most_charges() && i < cpu->walk.charge_count; i++)
		count_rule(cpu, charge_at(cpu, i));
}

WEIR_INLINE void meter_only(struct weir_cpu *cpu)
{
	struct weir_charge *only = &cpu->walk.charges[0];

	if (!cpu->walk.charge_count)
		return;
	if (is_for_this_stage(&cpu->walk, only))
		charge_fully(cpu, 0);
	note_verdict(&cpu->walk, only, 0);
	count_rule(cpu, only);
}

WEIR_INLINE void apply_rules(struct weir_cpu *cpu, enum weir_verb verb)
{
	struct weir_walk *walk = &cpu->walk;

	if (stage() == WEIR_BACK && (verb != WEIR_LIMIT || !counts_here(walk))) {
		walk->charge_count = 0;
	} else if (verb == WEIR_LIMIT) {
		walk->flags |= WEIR_WALK_ONLY_LIMITS;
		if (most_charges() > 1)
			meter_several(cpu);
		else
			meter_only(cpu);
	} else {
		walk->outcome.verdict = verb == WEIR_BLOCK ? WEIR_DROPPED : WEIR_PASSED;
		walk->charges[0].verdict = walk->outcome.verdict;
		walk->charges[0].state = WEIR_CHARGE_COUNTS;
		count_for_rule(cpu, walk->charges, walk->outcome.verdict);
	}
}

WEIR_INLINE bool within_link_allowance(struct weir_cpu *cpu, struct weir_shared *shared)
{
	struct weir_walk *walk = &cpu->walk;
	const __u32 row = stage() == WEIR_BACK ? WEIR_DIRECTIONS : shape.role.direction & 1;

	/* A packet that no rule covers has no need of it. */
	if (likely(!(walk->packet.flags & WEIR_IS_LINK_CONTROL)) || !walk->charge_count)
		return false;
	walk->flags = WEIR_WALK_ONCE | WEIR_WALK_DEFERRED;
	return take_ration(&shared->link_words[row][walk->packet.flags & WEIR_IS_DHCP ? 1 : 0],
	                   WEIR_LINK_METER, walk->packet.packets, cpu->now);
}

WEIR_INLINE void walk_begin(struct weir_cpu *cpu, const struct weir_shared *shared)
{
	struct weir_walk *walk = &cpu->walk;

	if (uses(WEIR_USES_TRACE) && shared->set_length)
		walk->packet.bytes = shared->set_length;
	walk->charge_count = 0;
	walk->wait_ns = 0;
	walk->outcome = (struct weir_outcome){.verdict = WEIR_PASSED};
}

WEIR_INLINE void walk_end(struct weir_cpu *cpu)
{
	struct weir_walk *walk = &cpu->walk;
	bool renewed;

	/* That several segments were refused says nothing of one. */
	if ((walk->flags & WEIR_WALK_HOT) &&
	    (walk->outcome.verdict != WEIR_PASSED || (walk->flags & WEIR_WALK_STILL_EMPTY)) &&
	    !is_one_frame(&walk->packet))
		walk->flags |= WEIR_WALK_ONCE;
	renewed = slot_renew(cpu);
	if (!counts_here(walk))
		walk->outcome.verdict = WEIR_UNCOUNTED;
	count_for_interface(cpu, walk->outcome.verdict);
	if (!renewed && can_remember(walk))
		slot_remember(cpu);
}

/* Leaves the outcome in the walk, and counts the packet. */
GLOBAL int decide(struct weir_cpu *cpu)
{
	struct weir_shared *shared = shared_state();
	enum weir_verb verb;

	if (!cpu || !shared)
		return 0;
	walk_begin(cpu, shared);
	if (unlikely(stands_aside(shared)))
		return 0;
	verb = is_built_for(WEIR_USES_SEVERAL_GROUPS) ? match_apart(cpu) : match_groups(cpu);
	if (within_link_allowance(cpu, shared))
		cpu->walk.charge_count = 0;
	else
		apply_rules(cpu, verb);
	walk_end(cpu);
	return 0;
}

/* The same for a frame that no rule governs. Returns whether it passes. */
WEIR_INLINE bool decide_without_rules(struct weir_cpu *cpu, bool malformed)
{
	const enum weir_verdict verdict = malformed ? WEIR_DROPPED : WEIR_PASSED;
	const struct weir_shared *shared = shared_state();

	if (!shared)
		return true;
	cpu->walk.flags = 0;
	if (uses(WEIR_USES_TRACE)) {
		walk_begin(cpu, shared);
		cpu->walk.outcome.verdict = verdict;
	}
	if (stands_aside(shared) || stage() == WEIR_BACK)
		return true;
	if (malformed)
		count_packet(cpu, WEIR_MALFORMED_COUNTER);
	count_for_interface(cpu, verdict);
	return !malformed;
}
