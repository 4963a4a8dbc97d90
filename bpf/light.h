/*
 * The path of a packet that needs no look in the hash map: each of its buckets is in a tab, a total
 * or, for a forged source, an overflow bucket. At anything else it stops, and decide() goes on.
 */
#pragma once

#include "match.h"
#include "meter.h"
#include "stock.h"

#define FEW_GROUPS 8

enum light {
	LIGHT_STOPPED,
	LIGHT_UNSETTLED,
	LIGHT_GOES_ON,
	LIGHT_PASSED,
	LIGHT_DROPPED
};

/* What the packet would take from a bucket that has one rate. */
struct toll {
	const struct weir_rule *rule;
	const struct weir_meter *meter;
	enum weir_unit unit;
	struct take take;
};

WEIR_INLINE bool toll_open(struct toll *toll, struct weir_cpu *cpu, const struct weir_rule *rule,
                           enum weir_bucket_kind kind, bool overflows)
{
	if (unlikely(!rule || !rule->sole_meters[kind]))
		return false;
	toll->meter =
	        element(&weir_meters, rule->sole_meters[kind] + (overflows ? shape.first_twin : 0));
	if (unlikely(!toll->meter))
		return false;
	/* This path sees only that a bucket is empty, not when it will stop lending. */
	if (may_borrow(rule, &cpu->walk.packet) && (cpu->walk.flags & WEIR_WALK_HOT))
		return false;
	clock_refine(cpu, toll->meter);
	toll->rule = rule;
	toll->unit = sole_unit(rule, kind);
	toll->take = (struct take){.cost = cost_of(&cpu->walk.packet, toll->unit), .now = cpu->now};
	return true;
}

WEIR_INLINE enum light toll_paid(struct weir_cpu *cpu, struct weir_charge *charge,
                                 struct toll *toll, __u8 state)
{
	if (cpu->walk.flags & WEIR_WALK_HOT)
		note_rest(cpu, toll->meter, charge, toll->unit, &toll->take, true);
	charge->state = WEIR_CHARGE_COUNTS | WEIR_CHARGE_TAKEN | state;
	return LIGHT_GOES_ON;
}

WEIR_INLINE enum light charge_tab(struct weir_cpu *cpu, struct weir_charge *charge, __u64 key,
                                  struct toll *toll)
{
	const __u64 blank = weir_blank_slip(key, toll->unit);
	struct weir_tab_line *line = tab_line(key);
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
		cpu->walk.flags |= WEIR_WALK_NO_TAB;
		return LIGHT_STOPPED;
	}
	if (unlikely(take_as_seen(toll->meter, &tab->word, seen, &toll->take) != TAKE_DONE))
		return LIGHT_STOPPED;
	count_on_tab(&cpu->walk.packet, tab, slip, key);
	return toll_paid(cpu, charge, toll, WEIR_CHARGE_IN_ROW);
}

WEIR_INLINE __u64 *total_word(const struct weir_charge *charge, enum weir_unit unit)
{
	struct weir_rule_state *state = state_of(&charge->who);

	return state ? &checked(state)->total[unit] : NULL;
}

GLOBAL int own_total_refuses(struct weir_cpu *cpu, const struct weir_charge *charge)
{
	const __u64 *word;
	struct toll toll;

	if (!cpu || !charge || !toll_open(&toll, cpu, rule_of(&charge->who), WEIR_TOTAL, false))
		return false;
	word = total_word(charge, toll.unit);
	if (!word)
		return false;
	toll.take.level =
	        weir_level(toll.meter, READ_ONCE(*word), weir_supply(toll.meter, cpu->now));
	return falls_short(toll.meter, &toll.take);
}

/* No token would have to be given back, and no later rule can ban. */
WEIR_INLINE bool may_drop_at_once(const struct weir_walk *walk, const struct weir_rule *rule)
{
	return rule->action == WEIR_DROP && !walk->prepaid && !uses(WEIR_USES_BAN);
}

WEIR_INLINE void note_overflow(struct weir_cpu *cpu, struct weir_shared *shared,
                               struct weir_charge *charge)
{
	charge->state = WEIR_CHARGE_COUNTS | WEIR_CHARGE_OVERFLOW | WEIR_CHARGE_TAKEN;
	cpu->walk.flags |= WEIR_WALK_OVERFLOW;
	cpu->newcomers++;
	report_full_table(cpu, shared, &charge->who);
}

WEIR_INLINE bool must_overflow(struct weir_shared *shared, const struct weir_rule *rule,
                               const struct weir_charge *charge)
{
	return rule->overflow_size && !has_room(shared, rule, weir_scope_rule(charge->who.scope));
}

/* Most of a forged flood ends here. A chain with a total writes to shared memory anyway. */
WEIR_INLINE bool pays_from_stock(struct weir_cpu *cpu, struct weir_charge *charge)
{
	const __u64 key = charge->key;
	const struct weir_meter *twin;
	const struct weir_rule *rule;
	struct weir_shared *shared;

	if (cpu->sweeps_left[0] || (cpu->walk.flags & WEIR_WALK_HOT) ||
	    (uses(WEIR_USES_TOTALS) && !(charge->step_flags & WEIR_STEP_LAST)) || is_total(charge))
		return false;
	shared = shared_state();
	if (!shared || !stocks_are_announced(shared, charge, cpu->now) || may_be_present(key))
		return false;
	rule = rule_of(&charge->who);
	if (!rule || !must_overflow(shared, rule, charge))
		return false;
	twin = element(&weir_meters, shape.first_twin + rule->sole_meters[WEIR_OWN]);
	if (!twin || !take_from_stock(twin, &cpu->stocks[weir_overflow_index(rule, key)],
	                              tokens_of(&cpu->walk.packet, sole_unit(rule, WEIR_OWN))))
		return false;
	note_overflow(cpu, shared, charge);
	return true;
}

WEIR_INLINE enum light charge_overflow(struct weir_cpu *cpu, struct weir_charge *charge, __u64 key,
                                       struct toll *toll)
{
	struct weir_shared *shared = shared_state();
	const struct weir_rule *rule = toll->rule;
	const __u32 index = weir_overflow_index(rule, key);
	enum take_result result = TAKE_SHORT;

	if (unlikely(!shared || !must_overflow(shared, rule, charge)))
		return LIGHT_STOPPED;
	if (toll->meter->stock)
		announce_stocks(shared, charge, cpu->now);
	if (!(uses(WEIR_USES_TOTALS) && rule->sole_meters[WEIR_TOTAL] &&
	      may_drop_at_once(&cpu->walk, rule) && own_total_refuses(cpu, charge)))
		result = take_and_stock(toll->meter, &shared->overflow[toll->unit][index],
		                        &cpu->stocks[index], toll->unit, &toll->take);
	if (unlikely(result == TAKE_DONE
	                     ? may_be_present(key)
	                     : result != TAKE_SHORT || !may_drop_at_once(&cpu->walk, rule)))
		return LIGHT_STOPPED;
	note_overflow(cpu, shared, charge);
	return result == TAKE_DONE ? LIGHT_GOES_ON : LIGHT_DROPPED;
}

WEIR_INLINE enum light charge_own(struct weir_cpu *cpu, struct weir_charge *charge)
{
	const __u64 key = charge->key;
	const struct weir_rule *rule = rule_of(&charge->who);
	struct toll toll;

	if (!(cpu->walk.flags & WEIR_WALK_HOT) && !may_have_entry(cpu, key))
		return toll_open(&toll, cpu, rule, WEIR_OWN, true)
		               ? charge_overflow(cpu, charge, key, &toll)
		               : LIGHT_STOPPED;
	return toll_open(&toll, cpu, rule, WEIR_OWN, false) ? charge_tab(cpu, charge, key, &toll)
	                                                    : LIGHT_STOPPED;
}

GLOBAL int charge_total(struct weir_cpu *cpu, __u32 step)
{
	struct weir_charge *charge;
	struct toll toll;
	__u64 *word;

	if (!cpu)
		return LIGHT_STOPPED;
	charge = charge_at(cpu, cpu->walk.prepaid);
	if (!name_charge(charge, step, &(struct weir_address){}) ||
	    !toll_open(&toll, cpu, rule_of(&charge->who), WEIR_TOTAL, false))
		return LIGHT_STOPPED;
	word = total_word(charge, toll.unit);
	if (!word || take_tokens(toll.meter, word, &toll.take) != TAKE_DONE)
		return LIGHT_STOPPED;
	return toll_paid(cpu, charge, &toll, 0);
}

WEIR_INLINE enum light charge_totals(struct weir_cpu *cpu, __u32 first_step)
{
	for (__u32 i = 0; i < longest_chain(); i++) {
		if (charge_total(cpu, first_step + i) == LIGHT_STOPPED)
			break;
		if (charge_at(cpu, cpu->walk.prepaid++)->step_flags & WEIR_STEP_LAST)
			return LIGHT_GOES_ON;
	}
	return LIGHT_STOPPED;
}

/* LIGHT_UNSETTLED if the rest is left to finish_chain(). */
WEIR_INLINE enum light begin_chain(struct weir_cpu *cpu, __u32 step, enum weir_side side)
{
	struct weir_charge *charge = charge_at(cpu, cpu->walk.prepaid);

	if (!name_charge(charge, step, &cpu->walk.packet.address[side]) ||
	    (stage() == WEIR_FRONT && !(charge->step_flags & WEIR_STEP_DROP_ONLY)))
		return LIGHT_STOPPED;
	if (!pays_from_stock(cpu, charge))
		return LIGHT_UNSETTLED;
	cpu->walk.prepaid++;
	return LIGHT_GOES_ON;
}

/* LIGHT_GOES_ON if later chains have their say. */
WEIR_INLINE enum light finish_chain(struct weir_cpu *cpu, __u32 step, enum weir_verb verb)
{
	struct weir_walk *walk = &cpu->walk;
	struct weir_charge *charge = charge_at(cpu, walk->prepaid);
	enum light result;

	if (is_total(charge))
		return charge_totals(cpu, step);
	if (uses(WEIR_USES_ALLOW_OR_BLOCK) && verb != WEIR_LIMIT)
		result = verb == WEIR_BLOCK ? LIGHT_DROPPED : LIGHT_PASSED;
	else
		result = charge_own(cpu, charge);
	if (result == LIGHT_STOPPED)
		return result;
	walk->prepaid++;
	if (uses(WEIR_USES_TOTALS) && result == LIGHT_GOES_ON &&
	    !(charge->step_flags & WEIR_STEP_LAST))
		return charge_totals(cpu, step + 1);
	return result;
}

/* The verifier goes through what is inlined once for each group. */
WEIR_INLINE bool begins_inline(void)
{
	return BUILT_FEATURES != WEIR_ALL_FEATURES && most_groups() <= FEW_GROUPS;
}

GLOBAL int walk_chain_apart(struct weir_cpu *cpu, __u32 step, __u32 side, __u32 verb)
{
	enum light result = LIGHT_UNSETTLED;

	if (!cpu)
		return LIGHT_STOPPED;
	if (!begins_inline())
		result = begin_chain(cpu, step, as_side(opaque(side)));
	return result == LIGHT_UNSETTLED ? finish_chain(cpu, step, verb) : result;
}

WEIR_INLINE enum light charge_groups(struct weir_cpu *cpu)
{
	const volatile struct weir_group *group;

	FOR_EACH_GROUP (group, &cpu->walk) {
		const __u32 step = first_step_in(group, &cpu->walk);
		enum light result;

		if (!step)
			continue;
		result = begins_inline() ? begin_chain(cpu, step, side_of(group)) : LIGHT_UNSETTLED;
		if (result == LIGHT_UNSETTLED)
			result = is_built_for(WEIR_USES_SEVERAL_GROUPS)
			                 ? walk_chain_apart(cpu, step, side_of(group), group->verb)
			                 : finish_chain(cpu, step, group->verb);
		if (result != LIGHT_GOES_ON)
			return result;
	}
	return LIGHT_PASSED;
}

/* Unless it stops, the packet has been counted. */
WEIR_INLINE enum light walk_lightly(struct weir_cpu *cpu)
{
	const enum light result = charge_groups(cpu);
	const enum weir_verdict verdict = result == LIGHT_PASSED ? WEIR_PASSED : WEIR_DROPPED;

	if (result == LIGHT_STOPPED)
		return result;
	for (__u32 i = 0; i < most_charges() && i < cpu->walk.prepaid; i++)
		if (!uses(WEIR_USES_TOTALS) ||
		    !(charge_at(cpu, i)->step_flags & WEIR_STEP_SAME_RULE))
			count_for_rule(cpu, charge_at(cpu, i), verdict);
	count_for_interface(cpu, verdict);
	return result;
}

/* With that loop in the full build's entry point, newer verifiers go through everything twice. */
GLOBAL int walk_lightly_apart(struct weir_cpu *cpu)
{
	return cpu ? walk_lightly(cpu) : LIGHT_STOPPED;
}
