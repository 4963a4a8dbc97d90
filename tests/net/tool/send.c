#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <linux/if_tun.h>

#include "base/scope.h"
#include "frame.h"
#include "traffic.h"

#define BATCH 64

/* What the threads share. Each claims the next batch of frame numbers in turn. */
struct job {
	const struct options *options;
	uint64_t start_ns;
	uint64_t count;
	_Atomic uint64_t claimed;
	_Atomic uint64_t sent;
	_Atomic bool broken;
};

struct batch {
	struct mmsghdr messages[BATCH];
	struct iovec frames[BATCH];
	uint8_t buffers[BATCH][FRAME_ROOM];
};

static int join_tun(int fd, const struct options *options)
{
	struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", options->device);
	return ioctl(fd, TUNSETIFF, &request);
}

static int bind_socket(int fd, const struct options *options)
{
	struct sockaddr_ll link = {.sll_family = AF_PACKET,
	                           .sll_ifindex = (int)if_nametoindex(options->device)};
	int direct = options->direct != 0;
	int virtio = options->gso != 0;
	int room = 1 << 28; /* frames that wait in a qdisc must not hold up the sender */

	if (setsockopt(fd, SOL_PACKET, PACKET_QDISC_BYPASS, &direct, sizeof(direct)) < 0 ||
	    setsockopt(fd, SOL_PACKET, PACKET_VNET_HDR, &virtio, sizeof(virtio)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room)) < 0)
		return -1;
	return bind(fd, (struct sockaddr *)&link, sizeof(link));
}

/* Returns how many frames it dealt with. */
static int transmit(int fd, const struct options *options, struct mmsghdr *messages, size_t count)
{
	if (options->tun)
		return writev(fd, messages->msg_hdr.msg_iov, 1) < 0 ? -1 : 1;

	int done = sendmmsg(fd, messages, count, 0);

	/* That is how a drop at egress looks, and the frame must not be sent again. */
	if (done < 0)
		return errno == ENOBUFS ? 1 : -1;
	return (size_t)done < count ? done + 1 : done;
}

static int send_batch(int fd, struct job *job, struct batch *batch, uint64_t first, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		batch->frames[i] = (struct iovec){
		        batch->buffers[i], frame_build(job->options, first + i, batch->buffers[i])};
		batch->messages[i].msg_hdr =
		        (struct msghdr){.msg_iov = &batch->frames[i], .msg_iovlen = 1};
	}
	for (size_t sent = 0; sent < count;) {
		int done = transmit(fd, job->options, batch->messages + sent, count - sent);

		if (done < 0)
			return failed("%s: send", job->options->device);
		sent += done;
	}
	job->sent += count;
	return 0;
}

/* Sleeps until that frame is due, and returns whether there is still time for it. */
static bool await_turn(const struct job *job, uint64_t index)
{
	uint64_t end = job->start_ns + job->options->seconds * NS_PER_S;
	uint32_t rate = job->options->rate;

	if (rate) {
		uint64_t due =
		        job->start_ns + index / rate * NS_PER_S + index % rate * NS_PER_S / rate;
		struct timespec wake = {(time_t)(due / NS_PER_S), (long)(due % NS_PER_S)};

		if (due >= end)
			return false;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
	}
	return !stopping && !job->broken && now_ns() < end;
}

static int send_share(struct job *job)
{
	const struct options *options = job->options;
	/* Paced frames go in batches of at most a millisecond's worth. */
	size_t step = options->rate ? MIN(MAX(options->rate / 1000, 1), BATCH) : BATCH;
	SCOPED_MEMORY struct batch *batch = calloc(1, sizeof(*batch));
	SCOPED_FD int fd = options->tun ? open("/dev/net/tun", O_RDWR | O_CLOEXEC)
	                                : socket(AF_PACKET, SOCK_RAW, 0);

	if (!batch || fd < 0 || (options->tun ? join_tun : bind_socket)(fd, options) < 0)
		return failed("%s", options->device);
	for (;;) {
		uint64_t first = (job->claimed += step) - step;

		if (first >= job->count || !await_turn(job, first))
			return 0;
		if (send_batch(fd, job, batch, first, MIN(step, job->count - first)) < 0)
			return -1;
	}
}

static void *run_thread(void *argument)
{
	struct job *job = argument;

	if (send_share(job) < 0)
		job->broken = true;
	return NULL;
}

static int start_on_cpu(pthread_t *thread, int cpu, struct job *job)
{
	pthread_attr_t attributes;
	cpu_set_t only = {0};

	CPU_SET(cpu, &only);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(only), &only);
	errno = pthread_create(thread, &attributes, run_thread, job);
	pthread_attr_destroy(&attributes);
	return errno ? failed("CPU %d", cpu) : 0;
}

static void run_on_all_cpus(struct job *job)
{
	pthread_t threads[CPU_SETSIZE];
	cpu_set_t allowed;
	int started = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE && !job->broken; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		if (start_on_cpu(&threads[started], cpu, job) < 0)
			job->broken = true;
		else
			started++;
	}
	while (started--)
		pthread_join(threads[started], NULL);
}

int traffic_send(const struct options *options)
{
	struct job job = {options, now_ns(), .count = options->count ? options->count : UINT64_MAX};
	static uint8_t trial[FRAME_ROOM];

	/* Naming a tun device that does not exist would create it. */
	if (!if_nametoindex(options->device))
		return failed("%s", options->device);
	if (!frame_build(options, 0, trial)) {
		warnx("--size is too small for the headers");
		return -1;
	}
	if (options->all_cpus)
		run_on_all_cpus(&job);
	else
		run_thread(&job);
	printf("%" PRIu64 "\n", job.sent);
	return job.broken ? -1 : 0;
}
