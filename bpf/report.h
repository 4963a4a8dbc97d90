/* Counters and events. */
#pragma once

#include "take.h"

#define CALM_NS NS_PER_S
#define FULL_EVENT_INTERVAL_NS NS_PER_S

WEIR_INLINE void add_atomically(struct weir_count *count, __u64 packets, __u64 bytes)
{
	__sync_fetch_and_add(&count->packets, packets);
	__sync_fetch_and_add(&count->bytes, bytes);
}

GLOBAL int count_among_many(__u32 counter, __u32 packets, __u32 bytes)
{
	__u64 verdict = (counter - WEIR_FIRST_RULE_COUNTER) % WEIR_VERDICTS;
	struct weir_rule_state *state = element(&weir_many, weir_counter_rule(counter));

	if (state && is_below(&verdict, WEIR_VERDICTS))
		add_atomically(&state->tally.of[verdict], packets, bytes);
	return 0;
}

WEIR_INLINE void count_on_cpu(struct weir_cpu *cpu, __u64 counter, struct weir_count size)
{
	struct weir_count *count = &cpu->counters[counter % WEIR_CPU_COUNTER_ROOM];

	count->packets += size.packets;
	count->bytes += size.bytes;
}

WEIR_INLINE void count_packet(struct weir_cpu *cpu, __u32 counter)
{
	const struct weir_packet *packet = &cpu->walk.packet;

	if (likely(counter < WEIR_CPU_COUNTERS))
		count_on_cpu(cpu, opaque(counter),
		             (struct weir_count){packet->packets, packet->bytes});
	else
		count_among_many(counter, packet->packets, packet->bytes);
}

WEIR_INLINE void count_for_rule(struct weir_cpu *cpu, const struct weir_charge *charge,
                                __u32 verdict)
{
	count_packet(cpu, weir_rule_counter(weir_scope_rule(charge->who.scope), verdict));
}

WEIR_INLINE void count_for_interface(struct weir_cpu *cpu, __u32 verdict)
{
	const struct weir_count size = {cpu->walk.packet.packets, cpu->walk.packet.bytes};

	count_on_cpu(cpu, weir_interface_counter(shape.role.direction, verdict), size);
	if (cpu->walk.flags & WEIR_WALK_OVERFLOW)
		cpu->counters[WEIR_OVERFLOW_COUNTER].packets += size.packets;
}

WEIR_INLINE enum weir_column column_of(__u32 verdict)
{
	if (verdict == WEIR_PASSED)
		return WEIR_COLUMN_PASSED;
	return verdict == WEIR_DROPPED ? WEIR_COLUMN_DROPPED : WEIR_COLUMN_ACTED;
}

/* A `sign` of -1 takes the packet out again. */
WEIR_INLINE void count_in_row(struct weir_source *source, __u32 verdict,
                              const struct weir_packet *packet, __s64 sign)
{
	add_atomically(&source->counts[column_of(verdict)], sign * packet->packets,
	               sign * packet->bytes);
}

/* Each kind has a ration of its own, so that a flood of one does not hide the other. */
GLOBAL int send_event(struct weir_cpu *cpu, const struct weir_identity *who, __u32 kind)
{
	struct weir_shared *shared = shared_state();

	if (!cpu || !who || !shared)
		return 0;
	cpu->event = (struct weir_event){*who, cpu->now, kind};
	if ((kind != WEIR_EVENT_TABLE_FULL &&
	     !take_ration(&shared->event_words[kind & 1], WEIR_EVENT_METER, 1, cpu->now)) ||
	    bpf_ringbuf_output(&weir_events, &cpu->event, sizeof(cpu->event), BPF_RB_NO_WAKEUP))
		cpu->counters[WEIR_LOST_EVENT_COUNTER].packets++;
	return 0;
}

WEIR_INLINE void report_full_table(struct weir_cpu *cpu, struct weir_shared *shared,
                                   const struct weir_identity *who)
{
	const __u64 due = READ_ONCE(shared->next_full_event);

	if (unlikely(cpu->now >= due) &&
	    __sync_bool_compare_and_swap(&shared->next_full_event, due,
	                                 cpu->now + FULL_EVENT_INTERVAL_NS))
		send_event(cpu, who, WEIR_EVENT_TABLE_FULL);
}

WEIR_INLINE bool is_calm(__u64 calm_at, __u64 now)
{
	return now >= (calm_at & ~WEIR_CALM_FLAGS) || (calm_at & WEIR_BANNED);
}

/* A bucket that began short by what others spent proves nothing against its source, until that has
 * lost a whole burst. */
GLOBAL int may_be_innocent(const struct weir_source *source, const struct weir_rule *rule)
{
	if (!source || !rule || !(source->calm_at & WEIR_INHERITED))
		return false;
	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const struct weir_count *dropped = &source->counts[WEIR_COLUMN_DROPPED];
		const struct weir_meter *meter =
		        element(&weir_meters, rule->meters[WEIR_OWN][unit]);
		const __u64 lost = unit == WEIR_PACKETS ? dropped->packets : dropped->bytes;

		if (meter && meter->burst && weir_parts(unit, lost) >= meter->burst)
			return false;
	}
	return true;
}

/* The source has exceeded its bucket. Unless that bans it, its entry is written once a second. */
WEIR_INLINE void report_excess(struct weir_cpu *cpu, struct weir_source *source,
                               const struct weir_rule *rule)
{
	const __u64 calm_at = READ_ONCE(source->calm_at);
	const bool bans =
	        uses(WEIR_USES_BAN) && rule->action == WEIR_BAN && !may_be_innocent(source, rule);
	const __u64 end = (cpu->now + (bans ? rule->ban_ns : 2 * CALM_NS)) & ~WEIR_CALM_FLAGS;

	if (bans ? weir_is_banned(rule, calm_at, cpu->now) : !is_calm(calm_at, cpu->now + CALM_NS))
		return;
	if (!__sync_bool_compare_and_swap(&source->calm_at, calm_at,
	                                  end | (calm_at & WEIR_LIFE) |
	                                          (bans ? WEIR_BANNED : calm_at & WEIR_INHERITED)))
		return;
	if (bans)
		cpu->counters[WEIR_BAN_COUNTER].packets++;
	if (bans || is_calm(calm_at, cpu->now))
		send_event(cpu, &source->who, bans ? WEIR_EVENT_BANNED : WEIR_EVENT_EXCEEDED);
}
