/* The CPUs that this process may use, numbered from 0. */
#pragma once

#define MAX_CPUS 8

/* At most MAX_CPUS. */
unsigned int cpu_count(void);
/* Keeps this thread on one of them, wrapping round. Returns the kernel's number for it. */
unsigned int move_to_cpu(unsigned int index);
/* Runs `job` on all of them at once, and returns when each has finished. */
void on_every_cpu(void (*job)(unsigned int index, void *context), void *context);
