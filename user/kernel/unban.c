#include <bpf/bpf.h>
#include <errno.h>

#include "base/scope.h"
#include "kernel/parts.h"
#include "kernel/readings.h"

struct amnesty {
	const struct prefix *address;
	int program_fd; /* -1 to only count */
	int count;
	int failure;
};

static void lift_ban(const struct source_reading *source, void *context)
{
	struct amnesty *amnesty = context;
	const uint64_t frame[2] = {source->key}; /* no shorter than an Ethernet header */
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = sizeof(frame));

	if (!source->ban_left_ns || (!prefix_contains(amnesty->address, &source->address) &&
	                             !prefix_contains(&source->address, amnesty->address)))
		return;
	amnesty->count++;
	if (amnesty->program_fd >= 0 && bpf_prog_test_run_opts(amnesty->program_fd, &run))
		amnesty->failure = errno;
}

int engine_unban(struct engine *engine, const struct prefix *address, bool dry_run,
                 struct error *error)
{
	SCOPED_FD const int program_fd = dry_run ? -1 : program_load_unban(engine, error);
	struct amnesty amnesty = {.address = address, .program_fd = program_fd};

	if ((!dry_run && program_fd < 0) || engine_read_sources(engine, lift_ban, &amnesty, error))
		return -1;
	errno = amnesty.failure;
	return amnesty.failure ? refused(error, "cannot lift a ban: %m") : amnesty.count;
}
