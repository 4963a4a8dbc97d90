#include "base/waiting.h"

#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <time.h>

#include "base/scope.h"
#include "shared/terms.h"

static volatile sig_atomic_t stop_signal;

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

uint64_t monotonic_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t unix_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}

static void note_signal(int number)
{
	stop_signal = number;
}

void catch_stop_signals(void)
{
	static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
	const struct sigaction action = {.sa_handler = note_signal,
	                                 .sa_flags = SA_RESTART | SA_RESETHAND};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction before;

		sigaction(numbers[i], &action, &before);
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
			sigaction(SIGHUP, &before, NULL);
	}
}

bool stop_requested(void)
{
	return stop_signal;
}

void wait_briefly(uint64_t deadline_ns, int fd)
{
	const uint64_t now = monotonic_ns();
	const struct timespec time = {
	        .tv_nsec = deadline_ns > now ? MIN(deadline_ns - now, STOP_CHECK_NS) : 0};

	ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &time, NULL);
}
