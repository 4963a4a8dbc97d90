/* The two jobs of `traffic`. Each prints the cause of a failure and returns -1. */
#pragma once

#include <err.h>
#include <signal.h>
#include <time.h>

#include "options.h"
#include "shared/terms.h"

/* Set by SIGINT or SIGTERM: finish early, as if the time were up. */
extern volatile sig_atomic_t stopping;

#define failed(...) (warn(__VA_ARGS__), -1)

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int traffic_send(const struct options *options);
int traffic_watch(const struct options *options);
