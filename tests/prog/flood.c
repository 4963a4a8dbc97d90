#include "flood.h"

#include <errno.h>
#include <sched.h>

#include "base/scope.h"
#include "flood_plan.h"

#include "flood.skel.h"

struct flooder {
	struct flood_bpf *programs;
	const struct loaded *loaded;
};

struct flooder *flooder_create(void)
{
	SCOPED(flooder_close) struct flooder *flooder = calloc(1, sizeof(*flooder));

	if (!flooder)
		return NULL;
	flooder->programs = flood_bpf__open_and_load();
	return flooder->programs ? TAKE(flooder) : NULL;
}

void flooder_close(struct flooder **flooder)
{
	SCOPED_MEMORY struct flooder *old = TAKE(*flooder);

	if (old)
		flood_bpf__destroy(old->programs);
}

static int aim(const struct bpf_map *target, int program_fd)
{
	uint32_t key = 0;

	if (program_fd < 0)
		return 0;
	return bpf_map__update_elem(target, &key, sizeof(key), &program_fd, sizeof(program_fd), 0);
}

int flooder_aim(struct flooder *flooder, const struct loaded *loaded)
{
	flooder->loaded = loaded;
	return aim(flooder->programs->maps.xdp_target, loaded->xdp_fd)
	               ?: aim(flooder->programs->maps.tc_target, loaded->tc_fd);
}

static int64_t send_through(struct flood_bpf *programs, enum weir_hook hook,
                            const struct packet *packet, uint32_t count, uint32_t sources)
{
	struct flood_plan *plan = &programs->bss->plans[sched_getcpu() % FLOOD_MAX_CPUS];
	const struct bpf_program *program =
	        hook == WEIR_XDP ? programs->progs.flood_xdp : programs->progs.flood_tc;
	const uint8_t *source = packet->bytes + packet_source_at(packet);

	*plan = (struct flood_plan){
	        .source_at = packet_source_at(packet),
	        .first = (uint32_t)get16(source) << 16 | get16(source + 2),
	        .sources = sources,
	        .count = count,
	};
	while (plan->sent < count) {
		int code = run_repeatedly(bpf_program__fd(program), hook, packet, 1);

		if (code < 0)
			return code;
	}
	return plan->passed + plan->dropped == count ? (int64_t)plan->passed : -EPROTO;
}

int64_t flooder_send(struct flooder *flooder, const struct packet *packet, uint32_t count,
                     uint32_t sources)
{
	int64_t left = count;

	if (left > 0 && flooder->loaded->xdp_fd >= 0)
		left = send_through(flooder->programs, WEIR_XDP, packet, left, sources);
	if (left > 0 && flooder->loaded->tc_fd >= 0)
		left = send_through(flooder->programs, WEIR_TC, packet, left, sources);
	return left;
}
