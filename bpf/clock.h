/*
 * Each CPU's clock. Reading the kernel's costs more than all the rest of a hot flow's packet, so a
 * busy CPU uses a reading again: for at most a tick, and for at most CLOCK_REUSES packets.
 */
#pragma once

#include "state.h"

#define EXACT_PACKETS_PER_TICK 64
#define CLOCK_REUSES 63

/* A sweep and an insertion cost up to 2 us. In a flood they would only swap one forged source for
 * another, so most of the ration then goes to sources that keep sending. */
#define RATION_NS (4 * NS_PER_MS)
#define SWEEPS_PER_RATION 1024
#define SWEEPS_PER_FLOODED_RATION 32
#define HOT_SWEEPS_PER_RATION 512

WEIR_INLINE void ration_sweeps(struct weir_cpu *cpu)
{
	const __u64 rations = cpu->now / RATION_NS + 1 - cpu->rations;

	if (!rations)
		return;
	cpu->rations += rations;
	cpu->sweeps_left[0] = cpu->newcomers > SWEEPS_PER_RATION * rations
	                              ? SWEEPS_PER_FLOODED_RATION
	                              : SWEEPS_PER_RATION;
	cpu->sweeps_left[1] = HOT_SWEEPS_PER_RATION;
	cpu->newcomers = 0;
}

WEIR_INLINE __u64 set_time(void)
{
	const struct weir_shared *shared = shared_state();

	return shared ? shared->set_now : 0;
}

WEIR_INLINE void clock_read(struct weir_cpu *cpu)
{
	cpu->now = uses(WEIR_USES_SET_CLOCK) ? set_time() : bpf_ktime_get_ns();
}

WEIR_INLINE void clock_refine(struct weir_cpu *cpu, const struct weir_meter *meter)
{
	if (uses(WEIR_USES_FINE_CLOCK) && meter->needs_fine_clock)
		clock_read(cpu);
}

WEIR_INLINE void clock_advance(struct weir_cpu *cpu)
{
	const __u64 tick = unlikely(uses(WEIR_USES_SET_CLOCK)) ? set_time() / WEIR_SET_TICK_NS
	                                                       : bpf_jiffies64();

	if (likely(tick == cpu->tick && cpu->clock_reuses)) {
		cpu->clock_reuses--;
		return;
	}
	clock_read(cpu);
	if (tick != cpu->tick || !cpu->rations) {
		ration_sweeps(cpu);
		cpu->tick = tick;
		cpu->clock_reads = 0;
	}
	if (!uses(WEIR_USES_TRACE))
		cpu->clock_reuses = ++cpu->clock_reads < EXACT_PACKETS_PER_TICK ? 0 : CLOCK_REUSES;
}
