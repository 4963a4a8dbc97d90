/*
 * Each CPU's clock. Reading the kernel's costs more than all the rest of a hot flow's packet, so a
 * busy CPU uses a reading again: for at most a tick, and for at most CLOCK_REUSES packets.
 */
#pragma once

#include "state.h"

#define EXACT_PACKETS_PER_TICK 64
#define CLOCK_REUSES 63

/* A sweep costs up to a microsecond. In a flood it would only swap one forged source for another,
 * so most of the ration then goes to sources that keep sending. */
#define SWEEPS_PER_TICK 2048
#define SWEEPS_PER_FLOODED_TICK 64
#define HOT_SWEEPS_PER_TICK 512
#define FLOOD_NEWCOMERS_PER_TICK 4096

WEIR_INLINE void ration_sweeps(struct weir_cpu *cpu, __u64 ticks_passed)
{
	const bool flooded = cpu->newcomers > FLOOD_NEWCOMERS_PER_TICK * ticks_passed;

	cpu->sweeps_left[0] = flooded ? SWEEPS_PER_FLOODED_TICK : SWEEPS_PER_TICK;
	cpu->sweeps_left[1] = HOT_SWEEPS_PER_TICK;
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

WEIR_INLINE void clock_advance(struct weir_cpu *cpu)
{
	const __u64 tick = unlikely(uses(WEIR_USES_SET_CLOCK)) ? set_time() / WEIR_SET_TICK_NS
	                                                       : bpf_jiffies64();

	if (likely(tick == cpu->tick && cpu->clock_reuses)) {
		cpu->clock_reuses--;
		return;
	}
	if (tick != cpu->tick || !cpu->now) {
		ration_sweeps(cpu, tick - cpu->tick);
		cpu->tick = tick;
		cpu->clock_reads = 0;
	}
	if (!uses(WEIR_USES_TRACE))
		cpu->clock_reuses = ++cpu->clock_reads < EXACT_PACKETS_PER_TICK ? 0 : CLOCK_REUSES;
	clock_read(cpu);
}
