/*
 * A policy in the kernel: its maps, and the programs that enforce it. An engine knows of no
 * interface. attachment.h hooks one up; tests, the benchmark and replay run one directly.
 */
#pragma once

#include "policy/plan.h"
#include "shared/role.h"

struct engine;

struct engine_options {
	bool set_clock; /* time comes from engine_set_clock() and is Unix time; see probe.h */
	bool trace;     /* every packet takes the full path, so that runner_trace() can follow it */
	uint64_t note;  /* stored for whoever attaches the engine */
};

/*
 * Compiles `plan` into new maps; the plan and its policy must outlive the engine. Buckets,
 * counters and events are shared with `previous`, if given, whose programs can go on running.
 * They start afresh if it came from a weir with other layouts, and the buckets do so if the
 * table's size differs.
 */
int engine_create(const struct plan *plan, const struct engine *previous,
                  const struct engine_options *options, struct engine **engine,
                  struct error *error);

/* Returns a program's descriptor, which the caller closes. The program keeps the maps alive. */
int engine_load(struct engine *engine, struct weir_role role, struct error *error);

/* Makes changed rates count from now. Call it once, just before the programs see packets. */
void engine_start(struct engine *engine);

/*
 * While ingress moves from one hook to the other, programs sit on both. This makes those of one
 * hook (for XDP, with the tc program behind it) decide and the rest idle, in one step, for all
 * engines that share their state. Until it is first called, none idles.
 */
void engine_select_ingress(struct engine *engine, enum weir_hook hook);

/* Opens the engine behind an attached program. Refuses a stored policy that it cannot read. */
int engine_open(int program_fd, struct engine **engine, struct error *error);
/* Frees *engine, which may be NULL. Loaded programs go on. */
void engine_close(struct engine **engine);

/* What a program of any version of weir tells of itself. */
struct engine_stamp {
	uint64_t generation; /* one more than that of the previous engine */
	uint64_t note;
	struct weir_role role;
};

/* Returns 1 for a program from engine_load(), 0 for any other, or -1. */
int engine_identify(int program_fd, struct engine_stamp *stamp, struct error *error);

const struct policy *engine_policy(const struct engine *engine);
/* Whether this weir knows the layout of its buckets and counters. If not, only the policy can be
 * read, and the engine can only be replaced. */
bool engine_is_readable(const struct engine *engine);
