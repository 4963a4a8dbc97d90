/* Charging a packet to one bucket, and undoing that. */
#pragma once

#include "admit.h"
#include "outlook.h"

/* Each race that a packet can lose costs it one. */
#define MOST_TRIES 5

/* For a source without an entry: whether to try to make one before it is charged. That is left to
 * the caller, since the kernel adds up the stacks of nested calls. */
WEIR_INLINE bool wants_room(struct weir_cpu *cpu, struct weir_charge *charge,
                            const struct weir_rule *rule, bool first_try)
{
	struct weir_shared *shared = shared_state();

	if (!shared)
		return false;
	cpu->newcomers += first_try;
	if (first_try &&
	    (*sweeps_of(cpu) || has_room(shared, rule, weir_scope_rule(charge->who.scope)))) {
		charge->state |= WEIR_CHARGE_WANTS_ROOM;
		return true;
	}
	report_full_table(cpu, shared, &charge->who);
	return false;
}

/* Likewise for a source with an entry, at which the light path has stopped. */
WEIR_INLINE bool wants_tab(struct weir_cpu *cpu, __u32 index, const struct weir_source *source)
{
	struct weir_charge *charge = charge_at(cpu, index);

	if (likely(!(cpu->walk.flags & WEIR_WALK_NO_TAB)) || index != cpu->walk.prepaid ||
	    !source || !deserves_tab(cpu, source) || !can_lend(cpu, source, charge))
		return false;
	charge->state |= WEIR_CHARGE_WANTS_TAB;
	return true;
}

WEIR_INLINE bool may_borrow(const struct weir_rule *rule, const struct weir_packet *packet)
{
	return (uses(WEIR_USES_DELAY) && rule->action == WEIR_DELAY) ||
	       (uses(WEIR_USES_ECN) && rule->action == WEIR_ECN && packet->ecn);
}

/* The packet took tokens that the bucket has yet to get. */
GLOBAL int note_loan(struct weir_cpu *cpu, __u32 meter_index, __s64 shortfall, __u32 action)
{
	const struct weir_meter *meter = element(&weir_meters, meter_index);
	struct weir_walk *walk;
	__u64 wait;

	if (!cpu || !meter)
		return 0;
	walk = &cpu->walk;
	walk->flags |= WEIR_WALK_ONCE;
	if (action == WEIR_DELAY) {
		wait = weir_wait_ns(meter, shortfall, cpu->now);
		if (wait > walk->wait_ns)
			walk->wait_ns = wait;
	}
	if (walk->packet.ecn && (action == WEIR_ECN || shortfall * 2 > meter->credit))
		walk->outcome.effects |= WEIR_SETS_CE;
	return 0;
}

/* A try at a bucket's words, one after the other. */
struct attempt {
	__u32 charge;
	__u32 first_meter; /* shape.first_twin for an overflow bucket */
	__u32 meter;
	__u8 unit;
	bool borrows;
	bool clock_checked;
	bool was_spent;              /* either was less than full */
	__s64 shortfall[WEIR_UNITS]; /* positive where it borrowed or was refused */
};

/* Inlined, the verifier would go through it for each unit and each place that a word can be in. */
GLOBAL int take_from_word(struct weir_cpu *cpu, __u64 *word, const struct weir_source *source,
                          struct attempt *attempt)
{
	const struct weir_meter *meter = attempt ? element(&weir_meters, attempt->meter) : NULL;
	const struct weir_charge *charge;
	enum take_result result;
	enum weir_unit unit;
	struct take take;

	if (!cpu || !word || !meter)
		return TAKE_GONE;
	charge = charge_at(cpu, attempt->charge);
	unit = uses_unit(WEIR_BYTES) ? attempt->unit & 1 : WEIR_PACKETS;
	clock_refine(cpu, meter);
	take = (struct take){
	        .cost = cost_of(&cpu->walk.packet, unit),
	        .floor = uses(WEIR_USES_ECN | WEIR_USES_DELAY) && attempt->borrows ? -meter->credit
	                                                                           : 0,
	        .now = cpu->now,
	        .clock_checked = attempt->clock_checked,
	        .source = source,
	        .who = &charge->who,
	};
	result = take_tokens(meter, word, &take);
	/* A source that keeps to its limit must not lose a packet to an old reading. */
	if (result == TAKE_SHORT && !attempt->clock_checked && !meter->needs_fine_clock && source &&
	    is_calm(source->calm_at, cpu->now))
		return TAKE_CHECK_CLOCK;
	if (result == TAKE_DONE) {
		attempt->was_spent |= uses(WEIR_USES_BAN) && take.level < meter->burst;
		attempt->shortfall[unit] = weir_shortfall(meter, take.level, take.cost);
	}
	if ((cpu->walk.flags & WEIR_WALK_HOT) && (result == TAKE_DONE || result == TAKE_SHORT))
		note_rest(cpu, meter, charge, unit, &take, result == TAKE_DONE);
	return result;
}

WEIR_INLINE enum take_result take_unit(struct weir_cpu *cpu, const struct bucket *bucket,
                                       enum weir_unit unit, struct attempt *attempt)
{
	if (!uses_unit(unit) || !bucket->meters[unit])
		return TAKE_DONE;
	attempt->meter = attempt->first_meter + bucket->meters[unit];
	attempt->unit = unit;
	return take_from_word(cpu, bucket->words.of[unit], bucket->source, attempt);
}

/* From both words or from neither. */
WEIR_INLINE enum take_result take_both(struct weir_cpu *cpu, const struct bucket *bucket,
                                       struct attempt *attempt)
{
	enum take_result result = take_unit(cpu, bucket, WEIR_PACKETS, attempt);

	if (result != TAKE_DONE)
		return result;
	result = take_unit(cpu, bucket, WEIR_BYTES, attempt);
	if (result != TAKE_DONE && uses_unit(WEIR_PACKETS) && bucket->meters[WEIR_PACKETS])
		give_back(bucket->words.of[WEIR_PACKETS], cost_of(&cpu->walk.packet, WEIR_PACKETS));
	return result;
}

WEIR_INLINE enum weir_verdict judge_taken(struct weir_cpu *cpu, const struct bucket *bucket,
                                          const struct attempt *attempt)
{
	const __u32 action = bucket->rule->action;
	enum weir_verdict verdict = WEIR_PASSED;

	if (!uses(WEIR_USES_ECN | WEIR_USES_DELAY))
		return verdict;
#pragma unroll
	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		if (attempt->shortfall[unit] > 0) {
			note_loan(cpu, bucket->meters[unit], attempt->shortfall[unit], action);
			verdict = action == WEIR_DELAY ? WEIR_DELAYED : WEIR_MARKED;
		}
	}
	return verdict;
}

WEIR_INLINE enum weir_verdict judge_excess(struct weir_outcome *outcome,
                                           const struct weir_rule *rule)
{
	if (uses(WEIR_USES_MARK) && rule->action == WEIR_MARK) {
		outcome->mark = (outcome->mark & ~rule->mark_mask) | rule->mark;
		outcome->mark_mask |= rule->mark_mask;
		return WEIR_MARKED;
	}
	if (uses(WEIR_USES_DSCP) && rule->action == WEIR_DSCP) {
		outcome->effects |= WEIR_SETS_DSCP;
		outcome->dscp = rule->dscp;
		return WEIR_MARKED;
	}
	return rule->action == WEIR_MONITOR ? WEIR_MONITORED : WEIR_DROPPED;
}

/* Its slot goes on refusing, so this path may see only the packets that pass. */
WEIR_INLINE bool keeps_flooding(const struct weir_walk *walk, const struct weir_charge *charge)
{
	return (walk->flags & WEIR_WALK_STILL_EMPTY) &&
	       weir_scope_rule(charge->who.scope) == walk->refuser;
}

WEIR_INLINE void count_for_source(struct weir_cpu *cpu, struct weir_charge *charge,
                                  const struct bucket *bucket)
{
	struct weir_walk *walk = &cpu->walk;

	if (likely(bucket->source)) {
		if (charge->verdict != WEIR_PASSED ||
		    (keeps_flooding(walk, charge) && !is_calm(bucket->source->calm_at, cpu->now)))
			report_excess(cpu, bucket->source, bucket->rule);
		count_in_row(bucket->source, charge->verdict, &walk->packet, 1);
		charge->state |= WEIR_CHARGE_IN_ROW;
	} else if (!is_total(charge)) {
		charge->state |= WEIR_CHARGE_OVERFLOW;
		walk->flags |= WEIR_WALK_OVERFLOW;
	}
}

/* Sets the charge's verdict and state, and counts the packet for its source. False if it must be
 * tried again. `tries` counts those before. */
WEIR_INLINE bool try_charge(struct weir_cpu *cpu, __u32 index, __u32 tries)
{
	struct weir_charge *charge = charge_at(cpu, index);
	struct attempt attempt = {.charge = index, .clock_checked = tries};
	struct weir_walk *walk = &cpu->walk;
	enum take_result result;
	struct bucket bucket;

	if (!open_bucket(cpu, charge, &bucket))
		return true;
	if (!tries && wants_tab(cpu, index, bucket.source))
		return false;
	if (!bucket.source && !is_total(charge) &&
	    wants_room(cpu, charge, bucket.rule, !attempt.clock_checked))
		return false;
	if (uses(WEIR_USES_BAN) && bucket.source &&
	    weir_is_banned(bucket.rule, bucket.source->calm_at, cpu->now)) {
		const __u64 end = bucket.source->calm_at & ~WEIR_CALM_FLAGS;

		walk->until = end < walk->until ? end : walk->until;
		result = TAKE_SHORT;
	} else {
		attempt.first_meter = bucket.source || is_total(charge) ? 0 : shape.first_twin;
		attempt.borrows = may_borrow(bucket.rule, &walk->packet);
		result = take_both(cpu, &bucket, &attempt);
	}
	if (result == TAKE_DONE && !bucket.source && !is_total(charge) && has_moved_in(charge))
		result = TAKE_GONE;

	if (likely(result == TAKE_DONE)) {
		if (uses(WEIR_USES_BAN) && bucket.source && !attempt.was_spent &&
		    (bucket.source->calm_at & WEIR_INHERITED))
			__sync_fetch_and_and(&bucket.source->calm_at, ~WEIR_INHERITED);
		charge->state |= WEIR_CHARGE_TAKEN;
		charge->verdict = judge_taken(cpu, &bucket, &attempt);
	} else if (result == TAKE_SHORT || tries == MOST_TRIES - 1) {
		charge->verdict = judge_excess(&walk->outcome, bucket.rule);
	} else {
		return false;
	}
	charge->state |= WEIR_CHARGE_COUNTS;
	count_for_source(cpu, charge, &bucket);
	return true;
}

GLOBAL int charge_once(struct weir_cpu *cpu, __u32 index, __u32 tries)
{
	return !cpu || try_charge(cpu, index, tries);
}

GLOBAL int prepare_retry(struct weir_cpu *cpu, __u32 index)
{
	struct weir_charge *charge;

	if (!cpu)
		return 0;
	charge = charge_at(cpu, index);
	clock_read(cpu);
	if (charge->state & WEIR_CHARGE_WANTS_ROOM)
		admit(cpu, charge);
	if (charge->state & WEIR_CHARGE_WANTS_TAB)
		lend_word(cpu, charge);
	charge->state = 0;
	if (!is_total(charge) && may_be_present(charge->key) && !make_entry_ready(charge, cpu->now))
		charge->state = WEIR_CHARGE_OVERFLOW;
	return 0;
}

WEIR_INLINE void charge_fully(struct weir_cpu *cpu, __u32 index)
{
#pragma nounroll
	for (__u32 tries = 0; tries < MOST_TRIES && unlikely(!charge_once(cpu, index, tries));
	     tries++)
		prepare_retry(cpu, index);
}

/* Gives back what a charge took if the packet is dropped after all, and moves the packet to
 * another column of the source's row or, for WEIR_UNCOUNTED, out of it. */
GLOBAL int amend_charge(struct weir_cpu *cpu, __u32 index, __u32 verdict)
{
	const struct weir_packet *packet;
	struct weir_charge *charge;
	struct bucket bucket;

	if (!cpu)
		return 0;
	charge = charge_at(cpu, index);
	if (!open_bucket(cpu, charge, &bucket))
		return 0;
	packet = &cpu->walk.packet;
	if (cpu->walk.outcome.verdict == WEIR_DROPPED && (charge->state & WEIR_CHARGE_TAKEN)) {
#pragma unroll
		for (int unit = 0; unit < WEIR_UNITS; unit++)
			if (bucket.meters[unit])
				give_back(bucket.words.of[unit], cost_of(packet, unit));
		charge->state &= ~WEIR_CHARGE_TAKEN;
	}
	if (bucket.source && (charge->state & WEIR_CHARGE_IN_ROW)) {
		count_in_row(bucket.source, charge->verdict, packet, -1);
		if (verdict != WEIR_UNCOUNTED)
			count_in_row(bucket.source, verdict, packet, 1);
	}
	if (verdict == WEIR_UNCOUNTED)
		charge->state &= ~WEIR_CHARGE_IN_ROW;
	charge->verdict = verdict;
	return 0;
}

/* Takes tokens for that many more packets like this one, if they are all above the lease floor. */
WEIR_INLINE bool lease_charge(struct weir_cpu *cpu, __u32 index, __u32 packets)
{
	struct bucket bucket;

	if (!open_bucket(cpu, charge_at(cpu, index), &bucket))
		return false;
#pragma unroll
	for (int unit = 0; unit < WEIR_UNITS; unit++)
		if (uses_unit(unit) && bucket.meters[unit] &&
		    !take_plainly(bucket.words.of[unit], bucket.meters[unit],
		                  cost_of(&cpu->walk.packet, unit) * packets, cpu->now, true))
			return false;
	return true;
}
