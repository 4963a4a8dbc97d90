/* Feeding frames to an engine's real programs, on a clock that the caller sets. */
#pragma once

#include "kernel/probe.h"

/* Starts all zero, and needs runner_close() even after a failure. */
struct runner {
	struct engine *engine;
	int programs[WEIR_DIRECTIONS];
	unsigned int cpu;
};

/* `plan` must outlive it. Binds the calling thread to the CPU that it is on, for good. */
int runner_open(const struct plan *plan, struct runner *runner, struct error *error);
void runner_close(struct runner *runner);

/* `frame` is Ethernet. Set the engine's clock and frame length first. */
int runner_run(const struct runner *runner, enum weir_direction direction, const void *frame,
               uint32_t size, struct trace *trace, struct error *error);
