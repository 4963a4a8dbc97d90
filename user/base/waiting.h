/* Clocks, and signals for commands that run until they are stopped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The longest that a wait goes without asking stop_requested(). */
#define STOP_CHECK_NS 250000000ULL

uint64_t monotonic_ns(void);
uint64_t unix_ns(void);

/* From now on SIGINT, SIGTERM and SIGHUP only ask the process to stop; a second one ends it. */
void catch_stop_signals(void);
bool stop_requested(void);

/* Returns at the deadline, at a signal, when `fd` (unless -1) can be read, or after STOP_CHECK_NS,
 * whichever is first. */
void wait_briefly(uint64_t deadline_ns, int fd);
