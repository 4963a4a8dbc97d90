#include "kernel/runner.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>

#include "base/scope.h"
#include "kernel/parts.h"

#include "feed.skel.h"

static int load_feeder(struct runner *runner, struct error *error)
{
	const struct map *maps = runner->engine->maps;
	struct feed_bpf *feeder = runner->feeder = feed_bpf__open();

	if (!feeder || bpf_map__reuse_fd(feeder->maps.shared_map, maps[WEIR_MAP_SHARED].fd) ||
	    bpf_map__reuse_fd(feeder->maps.cpus_map, maps[WEIR_MAP_CPUS].fd) ||
	    feed_bpf__load(feeder))
		return program_load_failure(error);
	runner->batch = &feeder->bss->feed;
	return 0;
}

int runner_open(const struct plan *plan, struct runner *runner, struct error *error)
{
	const struct engine_options options = {.set_clock = true, .trace = true};

	if (engine_create(plan, NULL, &options, &runner->engine, error))
		return -1;
	for (uint32_t direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		const struct weir_role role = {
		        .hook = WEIR_XDP, .direction = direction, .stage = WEIR_WHOLE};
		SCOPED_FD const int program = engine_load(runner->engine, role, error);

		if (program < 0 || (!runner->feeder && load_feeder(runner, error)))
			return -1;
		if (bpf_map_update_elem(bpf_map__fd(runner->feeder->maps.programs), &direction,
		                        &program, BPF_ANY))
			return program_load_failure(error);
	}
	engine_start(runner->engine);
	return 0;
}

void runner_close(struct runner *runner)
{
	feed_bpf__destroy(runner->feeder);
	engine_close(&runner->engine);
}

int runner_run(const struct runner *runner, struct error *error)
{
	static const struct ethhdr blank;
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = &blank, .data_size_in = sizeof(blank));

	if (bpf_prog_test_run_opts(bpf_program__fd(runner->feeder->progs.weir_feed), &run))
		return refused(error, "the kernel would not run the program: %m");
	return run.retval == XDP_PASS ? 0 : refused(error, "the kernel would not run every frame");
}

void runner_trace(const struct runner *runner, uint32_t frame, struct trace *trace)
{
	trace_walk(runner->engine, &runner->batch->frames[frame].walk, trace);
}
