/* Feeding frames to an engine's real programs, in batches, on a clock that the caller sets. */
#pragma once

#include "kernel/probe.h"
#include "shared/feed.h"

/* Starts all zero, and needs runner_close() even after a failure. */
struct runner {
	struct engine *engine;
	struct feed_bpf *feeder;
	/* The caller fills in the Ethernet frames and their count. Their times must not go back. */
	struct weir_feed *batch;
};

/* `plan` must outlive it. */
int runner_open(const struct plan *plan, struct runner *runner, struct error *error);
void runner_close(struct runner *runner);

int runner_run(const struct runner *runner, struct error *error);
/* What became of a frame of the batch that has been run. */
void runner_trace(const struct runner *runner, uint32_t frame, struct trace *trace);
