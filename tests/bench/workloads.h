/* What the per-packet benchmark times. */
#pragma once

#include "../prog/loaded.h"

#define EVERY_ADDRESS (1ULL << 32)

enum expectation {
	ALL_PASS,
	MOST_PASS,    /* but for the few that a block list happens to hold */
	HELD_TO_RATE, /* each source gets `rate` */
};

struct workload {
	const char *name;
	const char *policy;
	uint64_t sources;
	uint32_t rate;  /* packets a second for each source; the baseline gets it too */
	uint32_t total; /* to which weir, unlike the baseline, holds them all */
	enum expectation expect;
	uint32_t table; /* if not the default */
	bool two_cpus;
	bool lists; /* adds the block list and the allow list */
	bool ipv6;
	bool vlan;
	enum placement placement;
	/* The workload to set it beside, in place of the baseline. */
	const char *variant_of;
	/* How many times cheaper than the baseline at least; for a variant, how many times dearer
	 * at most. 0 for none. */
	double target;
};

extern const struct workload workloads[];
extern const size_t workload_count;

/* The caller frees it. Lists are drawn from `seed` and written to `list_path`. */
char *workload_policy(const struct workload *workload, uint64_t seed, const char *list_path);
struct packet workload_packet(const struct workload *workload);
