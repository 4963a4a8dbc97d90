/* Times one program on one workload. */
#pragma once

#include "workloads.h"

struct stopwatch;

/* A program, and all that it has been sent. */
struct subject {
	enum weir_hook hook;
	int fd;
	uint64_t passed;
	uint64_t dropped;
};

struct stopwatch *stopwatch_create(void);
void stopwatch_close(struct stopwatch **stopwatch);
/* The same seed gives the same sources, in a new order each time. */
void stopwatch_aim(struct stopwatch *stopwatch, const struct workload *workload, uint64_t seed);

struct subject stopwatch_empty(const struct stopwatch *stopwatch, enum weir_hook hook);
/* Sends that many packets on each of the workload's CPUs. Returns ns a packet, or -1. */
double stopwatch_time(struct stopwatch *stopwatch, struct subject *subject, uint32_t packets);

double seconds_now(void);
