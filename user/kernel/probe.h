/* Running an engine's programs on packets that come from no interface. */
#pragma once

#include "kernel/engine.h"

/* A tick of the set clock. */
#define PROBE_TICK_NS WEIR_SET_TICK_NS

/* Needs the option set_clock. The time must not go back. Shared with the engines that follow. */
void engine_set_clock(struct engine *engine, uint64_t now_ns);

/* A bucket that a packet came to. */
struct trace_step {
	uint32_t rule; /* index into engine_policy() */
	bool is_total;
	uint64_t source_key; /* as in struct source_reading; 0 for a total */
};

struct trace {
	enum weir_verdict verdict;
	uint64_t wait_ns; /* of a delayed packet */
	uint32_t step_count;
	/* Every bucket that governs the packet, even those that a drop kept it from. */
	struct trace_step steps[WEIR_MAX_GROUPS * (1 + WEIR_MAX_TOTALS)];
};

/* The bytes of kernel memory that the engine's maps hold, by the kernel's own account. */
uint64_t engine_memory(const struct engine *engine);
