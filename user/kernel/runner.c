#include "kernel/runner.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

/* A trace belongs to the CPU that the packet ran on. */
static int stay_on_this_cpu(struct runner *runner, struct error *error)
{
	cpu_set_t cpus;

	runner->cpu = sched_getcpu();
	CPU_ZERO(&cpus);
	CPU_SET(runner->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		return refused(error, "cannot stay on one CPU: %s", strerror(errno));
	return 0;
}

int runner_open(const struct plan *plan, struct runner *runner, struct error *error)
{
	const struct engine_options options = {.set_clock = true, .trace = true};

	runner->programs[WEIR_IN] = runner->programs[WEIR_OUT] = -1;
	if (engine_create(plan, NULL, &options, &runner->engine, error))
		return -1;
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		const struct weir_role role = {
		        .hook = WEIR_XDP, .direction = direction, .stage = WEIR_WHOLE};

		runner->programs[direction] = engine_load(runner->engine, role, error);
		if (runner->programs[direction] < 0)
			return -1;
	}
	engine_start(runner->engine);
	return stay_on_this_cpu(runner, error);
}

void runner_close(struct runner *runner)
{
	for (int direction = 0; runner->engine && direction < WEIR_DIRECTIONS; direction++)
		if (runner->programs[direction] >= 0)
			close(runner->programs[direction]);
	engine_close(&runner->engine);
}

int runner_run(const struct runner *runner, enum weir_direction direction, const void *frame,
               uint32_t size, struct trace *trace, struct error *error)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = size);

	if (bpf_prog_test_run_opts(runner->programs[direction], &run))
		return refused(error, "the kernel would not run the program: %s", strerror(errno));
	engine_trace(runner->engine, runner->cpu, trace);
	return 0;
}
