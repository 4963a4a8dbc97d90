/* What a bucket has in store for a hot flow's next packets, noted for the flow's slot. */
#pragma once

#include "locate.h"

#define LEAST_LEASE_PACKETS 8

/* How long this bucket will go on refusing. Letting a few tokens gather spares a
 * flooder a look for each, but would cost TCP under its own bit rate a long run of segments. */
WEIR_INLINE void note_refusal(struct weir_cpu *cpu, const struct weir_meter *meter,
                              const struct weir_charge *charge, enum weir_unit unit,
                              __s64 shortfall)
{
	struct weir_walk *walk = &cpu->walk;
	__u64 wait = weir_wait_ns(meter, shortfall, cpu->now);

	if (uses(WEIR_USES_FINE_CLOCK) && meter->needs_fine_clock)
		walk->flags |= WEIR_WALK_FINE_CLOCK;
	else if (wait < meter->least_refusal_ns && (unit == WEIR_PACKETS || is_total(charge)))
		wait = meter->least_refusal_ns;
	if (cpu->now + wait < walk->until)
		walk->until = cpu->now + wait;
	/* A packet that a narrower bucket marks would not come to this total. */
	if (weir_scope_rule(charge->who.scope) == walk->refuser &&
	    (!is_total(charge) || (charge->step_flags & WEIR_STEP_DROP_ONLY)))
		walk->flags |= WEIR_WALK_STILL_EMPTY;
}

/* How many more such packets this bucket could lease. Half is left to others. */
WEIR_INLINE void note_spare(struct weir_walk *walk, const struct weir_meter *meter,
                            const struct take *take, enum weir_unit unit)
{
	const __s64 spare = take->level - meter->lease_floor;
	const __u64 packets =
	        spare < take->cost * LEAST_LEASE_PACKETS ? 0 : (__u64)spare / (__u64)take->cost;
	const __u64 share = packets > 2ULL * LEAST_LEASE_PACKETS ? packets / 2 : packets;

	if (share < walk->spare_packets)
		walk->spare_packets = share;
	walk->lease_units |= 1 << unit;
}

/* What the bucket leaves for the packets after this one. */
WEIR_INLINE void note_rest(struct weir_cpu *cpu, const struct weir_meter *meter,
                           const struct weir_charge *charge, enum weir_unit unit, struct take *take,
                           bool taken)
{
	if (taken) {
		take->level -= take->cost;
		note_spare(&cpu->walk, meter, take, unit);
	}
	if (!falls_short(meter, take))
		return;
	cpu->walk.flags |= unit == WEIR_BYTES ? WEIR_WALK_BY_SIZE : 0;
	note_refusal(cpu, meter, charge, unit,
	             weir_shortfall(meter, take->level, take->cost) + take->floor);
}
