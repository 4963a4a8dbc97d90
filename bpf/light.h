/*
 * The path of a cold flow that needs no look in the hash map: each of its buckets is in a tab or,
 * for a forged source, an overflow bucket. At anything else it stops, and decide() goes on.
 */
#pragma once

#include "match.h"
#include "meter.h"

enum light {
	LIGHT_STOPPED,
	LIGHT_PASSED,
	LIGHT_DROPPED
};

/* One bucket's terms. */
struct toll {
	const struct weir_rule *rule;
	const struct weir_meter *meter;
	enum weir_unit unit;
};

WEIR_INLINE enum light charge_tab(struct weir_cpu *cpu, struct weir_charge *charge, __u64 key,
                                  const struct toll *toll)
{
	const __u64 blank = weir_blank_slip(key, toll->unit);
	struct weir_tab_line *line = tab_line(key);
	struct take take = {.cost = cost_of(&cpu->walk.packet, toll->unit), .now = cpu->now};
	struct weir_tab *tab;
	__u64 seen;
	__u64 slip;

	/* A tab does not tell of a ban. */
	if (!line || (uses(WEIR_USES_BAN) && toll->rule->action == WEIR_BAN))
		return LIGHT_STOPPED;
	tab = likeliest_tab(checked(line), blank);
	/* In this order, as the tab may be passing to another source. */
	seen = READ_ONCE(tab->word);
	slip = READ_ONCE(tab->slip);
	if (unlikely(!weir_slip_is(slip, blank))) {
		cpu->walk.flags |= WEIR_WALK_WANTS_TAB;
		return LIGHT_STOPPED;
	}
	if (unlikely(take_as_seen(toll->meter, &tab->word, seen, &take) != TAKE_DONE))
		return LIGHT_STOPPED;
	count_on_tab(&cpu->walk.packet, tab, slip, key);
	charge->state = WEIR_CHARGE_COUNTS | WEIR_CHARGE_TAKEN | WEIR_CHARGE_IN_ROW;
	return LIGHT_PASSED;
}

/* No token would have to be given back, and no later rule can ban. */
WEIR_INLINE bool may_drop_at_once(const struct weir_walk *walk, const struct weir_rule *rule)
{
	return rule->action == WEIR_DROP && !walk->prepaid && !uses(WEIR_USES_BAN);
}

WEIR_INLINE enum light charge_overflow(struct weir_cpu *cpu, struct weir_shared *shared,
                                       struct weir_charge *charge, __u64 key,
                                       const struct toll *toll)
{
	__u64 *word = &shared->overflow[toll->unit][weir_overflow_index(toll->rule, key)];
	struct take take = {.cost = cost_of(&cpu->walk.packet, toll->unit), .now = cpu->now};
	enum take_result result;

	if (unlikely(!toll->rule->overflow_size ||
	             has_room(shared, toll->rule, weir_scope_rule(charge->who.scope))))
		return LIGHT_STOPPED;
	result = take_tokens(toll->meter, word, &take);
	if (unlikely(result == TAKE_DONE
	                     ? may_be_present(key)
	                     : result != TAKE_SHORT || !may_drop_at_once(&cpu->walk, toll->rule)))
		return LIGHT_STOPPED;
	charge->state = WEIR_CHARGE_COUNTS | WEIR_CHARGE_OVERFLOW | WEIR_CHARGE_TAKEN;
	cpu->walk.flags |= WEIR_WALK_OVERFLOW;
	cpu->newcomers++;
	report_full_table(cpu, shared, &charge->who);
	return result == TAKE_DONE ? LIGHT_PASSED : LIGHT_DROPPED;
}

WEIR_INLINE enum light charge_lightly(struct weir_cpu *cpu, struct weir_shared *shared,
                                      struct weir_charge *charge)
{
	const __u64 key = charge->key;
	struct toll toll = {.rule = rule_of(&charge->who)};

	if (unlikely(!toll.rule || !toll.rule->sole_meter || is_total(charge) ||
	             (stage() == WEIR_FRONT && !(charge->step_flags & WEIR_STEP_DROP_ONLY))))
		return LIGHT_STOPPED;
	toll.meter = element(&weir_meters, toll.rule->sole_meter);
	if (unlikely(!toll.meter))
		return LIGHT_STOPPED;
	toll.unit = sole_unit(toll.rule);
	return may_have_entry(cpu, key) ? charge_tab(cpu, charge, key, &toll)
	                                : charge_overflow(cpu, shared, charge, key, &toll);
}

WEIR_INLINE enum light count_lightly(struct weir_cpu *cpu, __u32 charges, enum weir_verdict verdict)
{
	for (__u32 i = 0; i < most_charges() && i < charges; i++)
		count_for_rule(cpu, charge_at(cpu, i), verdict);
	count_for_interface(cpu, verdict);
	return verdict == WEIR_PASSED ? LIGHT_PASSED : LIGHT_DROPPED;
}

/* Unless it stops, the packet has been counted. */
WEIR_INLINE enum light walk_lightly(struct weir_cpu *cpu, struct weir_shared *shared)
{
	struct weir_walk *walk = &cpu->walk;

	for (__u32 i = 0; i < most_groups(); i++) {
		const __u32 family = walk->packet.family & 1;
		const volatile struct weir_group *group = &shape.groups[family][i];
		struct weir_charge *charge;
		enum light result;
		__u32 step;

		if (i >= shape.group_count[family])
			break;
		step = group_applies(group, walk) ? find_chain(group, &walk->packet) : 0;
		if (!step)
			continue;
		charge = charge_at(cpu, walk->prepaid);
		if (!name_charge(charge, step, &walk->packet.address[side_of(group)]))
			return LIGHT_STOPPED;
		if (uses(WEIR_USES_ALLOW_OR_BLOCK) && group->verb != WEIR_LIMIT)
			return count_lightly(
			        cpu, 1, group->verb == WEIR_BLOCK ? WEIR_DROPPED : WEIR_PASSED);
		result = charge_lightly(cpu, shared, charge);
		if (result != LIGHT_PASSED)
			return result == LIGHT_DROPPED ? count_lightly(cpu, 1, WEIR_DROPPED)
			                               : result;
		walk->prepaid++;
		if (uses(WEIR_USES_TOTALS) && !(charge->step_flags & WEIR_STEP_LAST))
			return LIGHT_STOPPED;
	}
	return count_lightly(cpu, walk->prepaid, WEIR_PASSED);
}
