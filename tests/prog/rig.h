/*
 * The fixture: a policy in one placement, a clock that the test sets, and the rig's own count of
 * return codes. When a test ends, the interface's counters must agree with that count.
 */
#pragma once

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/scope.h"
#include "cpus.h"
#include "flood.h"
#include "kernel/probe.h"
#include "kernel/readings.h"
#include "random.h"

#define MS NS_PER_MS
#define SECOND NS_PER_S
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define YEAR (365 * DAY)

struct rig {
	struct load_options options; /* a test may change them before it loads */
	struct loaded *loaded;
	uint64_t now_ns; /* likewise; it starts at a midnight */
	struct weir_count survived;
	struct weir_count dropped;
};

enum {
	XDP_ALONE = 1 << IN_XDP,
	TC_ALONE = 1 << IN_TC_INGRESS | 1 << IN_TC_EGRESS,
	WITH_TC = TC_ALONE | 1 << IN_XDP_AND_TC,
	EVERYWHERE = XDP_ALONE | WITH_TC,
	AT_ANY_EFFORT = 1 << PLACEMENTS, /* otherwise less than full effort picks one placement */
};

struct rig_test {
	const char *name;
	void (*run)(struct rig *rig);
	unsigned int placements;
};

#define RIG_TEST(function, placements)                                                             \
	{                                                                                          \
#function, function, placements                                                    \
	}

/* Each test program defines these. The rig has main(), which takes a pattern of tests to run. */
extern const struct rig_test rig_tests[];
extern const size_t rig_test_count;
#define RIG_TESTS(...)                                                                             \
	const struct rig_test rig_tests[] = {__VA_ARGS__};                                         \
	const size_t rig_test_count = ARRAY_SIZE(rig_tests)

uint64_t setting(const char *variable, uint64_t otherwise);
/* `count` at WEIR_TEST_EFFORT percent, and at least 1. */
uint32_t scaled(uint32_t count);
/* From WEIR_TEST_SEED, and different in each placement. */
uint64_t rig_seed(const struct rig *rig);

/* Policies name no direction: the rig gives each rule that of its placement. Without an `attach`
 * line they get a table of this size. */
#define RIG_SOURCES 4096

/* Starts afresh. */
void rig_load(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);
/* Checks the counters, and lets go of the policy. */
void rig_unload(struct rig *rig);
/* Replaces the policy, as `weir apply` does. */
void rig_apply(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);
/* The two halves of that. The caller closes what rig_switch() returns: the old policy. */
struct loaded *rig_prepare(const struct rig *rig, const char *text);
struct loaded *rig_switch(struct rig *rig, struct loaded *next);

void rig_wait(struct rig *rig, uint64_t span_ns);

/* For packets that a test runs by itself. Threads may call it at once. */
void rig_count(struct rig *rig, const struct packet *packet, uint64_t sent, uint64_t passed);
struct outcome rig_run(struct rig *rig, const struct packet *packet, struct packet *after);
bool rig_passes(struct rig *rig, const struct packet *packet);
/* Each of these returns how many passed. */
uint32_t rig_send(struct rig *rig, const struct packet *packet, uint32_t count);
/* As flooder_send(); pinned threads may call it at once. */
uint32_t rig_flood(struct rig *rig, const struct packet *packet, uint32_t count, uint32_t sources);
/* The same flood from every CPU at once. */
uint32_t rig_storm(struct rig *rig, const struct packet *packet, uint32_t count, uint32_t sources);

struct interface_reading rig_interface(const struct rig *rig);
struct weir_tally rig_tally(const struct rig *rig);
struct rule_reading rig_rule(const struct rig *rig, uint32_t rule);
/* Of an IPv4 address or an IPv6 /64, which must be in the table. */
struct source_reading rig_source(const struct rig *rig, uint32_t rule, struct prefix address);

/* The length of all its segments, each with its own headers. */
struct weir_count wire_count(const struct packet *packet);

#define assert_packets(tally, verdict, count) assert_int_equal((tally).of[verdict].packets, count)
#define assert_near(value, expected, margin)                                                       \
	do {                                                                                       \
		double found = (double)(value);                                                    \
		if (fabs(found - (double)(expected)) > (double)(margin))                           \
			fail_msg("%s is %f, not %f", #value, found, (double)(expected));           \
	} while (0)
#define assert_done(call, error)                                                                   \
	do {                                                                                       \
		if ((call) < 0)                                                                    \
			fail_msg("%s", (error).text);                                              \
	} while (0)
