#include "stopwatch.h"

#include <sched.h>
#include <time.h>

#include "../prog/cpus.h"
#include "../prog/random.h"
#include "driver.h"

#include "driver.skel.h"

#define LEAD_IN_SHARE 3

struct stopwatch {
	struct driver_bpf *driver;
	const struct workload *workload;
	struct packet packet;
	uint64_t random;
};

struct lap {
	const struct stopwatch *stopwatch;
	enum weir_hook hook;
	uint32_t packets;
	unsigned int cpus;
	struct drive *drives[MAX_CPUS];
};

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_S;
}

struct stopwatch *stopwatch_create(void)
{
	SCOPED(stopwatch_close) struct stopwatch *stopwatch = calloc(1, sizeof(*stopwatch));

	if (!stopwatch)
		return NULL;
	stopwatch->driver = driver_bpf__open_and_load();
	return stopwatch->driver ? TAKE(stopwatch) : NULL;
}

void stopwatch_close(struct stopwatch **stopwatch)
{
	SCOPED_MEMORY struct stopwatch *closing = TAKE(*stopwatch);

	if (closing)
		driver_bpf__destroy(closing->driver);
}

void stopwatch_aim(struct stopwatch *stopwatch, const struct workload *workload, uint64_t seed)
{
	stopwatch->workload = workload;
	stopwatch->packet = workload_packet(workload);
	for (int cpu = 0; cpu < DRIVER_CPUS; cpu++) {
		stopwatch->driver->bss->drives[cpu] = (struct drive){
		        .random = random_next(&stopwatch->random),
		        .sources = workload->sources,
		        .seed = seed,
		        .source_at = packet_source_at(&stopwatch->packet),
		        .port_at = stopwatch->packet.payload_at - 6,
		        .ports = {htons(53), htons(27015), htons(443), htons(443)},
		};
	}
}

struct subject stopwatch_empty(const struct stopwatch *stopwatch, enum weir_hook hook)
{
	const struct driver_bpf *driver = stopwatch->driver;

	return (struct subject){.hook = hook,
	                        .fd = bpf_program__fd(hook == WEIR_XDP ? driver->progs.empty_xdp
	                                                               : driver->progs.empty_tc)};
}

static void run_lap(unsigned int index, void *context)
{
	struct lap *lap = context;
	struct driver_bpf *driver = lap->stopwatch->driver;
	const struct bpf_program *program =
	        lap->hook == WEIR_XDP ? driver->progs.drive_xdp : driver->progs.drive_tc;
	struct drive *drive = &driver->bss->drives[sched_getcpu() % DRIVER_CPUS];
	const int fd = bpf_program__fd(program);

	if (index >= lap->cpus)
		return;
	drive->passed = drive->dropped = 0;
	lap->drives[index] = drive;
	drive->packets = lap->packets;
	drive->lead_in = lap->packets / LEAD_IN_SHARE;
	run_repeatedly(fd, lap->hook, &lap->stopwatch->packet, lap->packets);
}

double stopwatch_time(struct stopwatch *stopwatch, struct subject *subject, uint32_t packets)
{
	const struct driver_bpf *driver = stopwatch->driver;
	const uint32_t only = 0;
	struct lap lap = {.stopwatch = stopwatch,
	                  .hook = subject->hook,
	                  .packets = packets,
	                  .cpus = stopwatch->workload->two_cpus ? 2 : 1};
	uint64_t ns = 0;

	if (cpu_count() < lap.cpus ||
	    bpf_map__update_elem(subject->hook == WEIR_XDP ? driver->maps.xdp_subject
	                                                   : driver->maps.tc_subject,
	                         &only, sizeof(only), &subject->fd, sizeof(subject->fd), 0))
		return -1;
	on_every_cpu(run_lap, &lap);
	for (unsigned int i = 0; i < lap.cpus; i++) {
		if (lap.drives[i]->passed + lap.drives[i]->dropped != packets)
			return -1;
		subject->passed += lap.drives[i]->passed;
		subject->dropped += lap.drives[i]->dropped;
		ns += lap.drives[i]->ended_at - lap.drives[i]->began_at;
	}
	return (double)ns / lap.cpus / (packets - lap.drives[0]->lead_in);
}
