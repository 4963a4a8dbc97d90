/* One source against one bucket: bursts, refill and what the readings say of them. */
#include <time.h>

#include "rig.h"

static void a_burst_passes_and_rests_refill_it(struct rig *rig)
{
	static const uint64_t long_rests[] = {5 * SECOND, HOUR, 20 * DAY, 10 * YEAR};
	const struct prefix sources[] = {ip("192.0.2.7"), ip("2001:db8:7::7")};

	rig_load(rig, "limit any 2pps burst 10");
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct packet packet = PACKET(.from = sources[i], .length = 100);

		assert_int_equal(rig_send(rig, &packet, 13), 10);

		struct source_reading source = rig_source(rig, 0, sources[i]);

		assert_packets(source.tally, WEIR_PASSED, 10);
		assert_packets(source.tally, WEIR_DROPPED, 3);
		assert_int_equal(source.tally.of[WEIR_DROPPED].bytes, 300);
		assert_near(source.level.retry_after_ns, 500 * MS, 1000);

		rig_wait(rig, 100 * MS);
		source = rig_source(rig, 0, sources[i]);
		assert_near(source.level.tokens[WEIR_PACKETS], 0.2, 1e-5);
		assert_near(source.level.fill, 0.02, 1e-5);
		assert_near(source.level.retry_after_ns, 400 * MS, 1000);

		rig_wait(rig, 2900 * MS);
		assert_int_equal(rig_send(rig, &packet, 13), 6);
		for (size_t rest = 0; rest < ARRAY_SIZE(long_rests); rest++) {
			rig_wait(rig, long_rests[rest]);
			assert_int_equal(rig_send(rig, &packet, 100), 10);
		}
	}
}

static void retry_after_is_when_the_next_packet_passes(struct rig *rig)
{
	rig_load(rig, "limit 10.0.0.0 7pps burst 3\n"
	              "limit 10.0.0.1 3/day burst 1\n"
	              "limit 10.0.0.2 123kbit burst 5000b\n"
	              "limit 10.0.0.3 6/3s burst 10 stepped\n"
	              "limit 10.0.0.4 100pps burst 3 12kbit burst 4000b");
	for (uint32_t rule = 0; rule < 5; rule++) {
		struct prefix source = nth_source(ip("10.0.0.0"), rule);
		struct packet packet = PACKET(.from = source, .length = 1514);

		rig_wait(rig, 1234567);
		rig_send(rig, &packet, 30);

		uint64_t retry_after = rig_source(rig, rule, source).level.retry_after_ns;
		uint64_t early = retry_after / 10000;

		rig_wait(rig, retry_after - early);
		assert_false(rig_passes(rig, &packet));
		rig_wait(rig, early);
		assert_true(rig_passes(rig, &packet));
	}
}

static void storm_one_a_day(struct rig *rig)
{
	const uint32_t count = 5000;

	rig_load(rig, "limit any 1/day burst 100");
	for (uint32_t i = 0; i < 4; i++) {
		struct prefix source = nth_source(ip(i % 2 ? "2001:db8::" : "10.0.0.0"), i);
		struct packet packet = PACKET(.from = source);

		assert_int_equal(rig_storm(rig, &packet, count, 1), 100);

		struct weir_tally tally = rig_source(rig, 0, source).tally;

		assert_packets(tally, WEIR_PASSED, 100);
		assert_packets(tally, WEIR_DROPPED, count * cpu_count() - 100);
	}

	/* The CPUs race to create each of these buckets, and then to drain it. */
	struct packet many = PACKET(.from = ip("11.0.0.0"));

	assert_int_equal(rig_storm(rig, &many, 200 * 150, 200), 200 * 100);
	assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 204 * 100);
}

static void every_cpu_at_once_gets_one_burst(struct rig *rig)
{
	storm_one_a_day(rig);
}

static void every_cpu_at_once_gets_one_burst_on_the_real_clock(struct rig *rig)
{
	rig->options.engine.set_clock = false;
	storm_one_a_day(rig);
}

static void every_cpu_at_once_shares_a_large_bucket_and_a_total(struct rig *rig)
{
	const uint32_t burst = scaled(200000);
	struct packet one = PACKET(.from = ip("10.0.0.1"));
	struct packet several = PACKET(.from = ip("11.0.0.0"));

	rig_load(rig,
	         "limit 10.0.0.0/8 1/day burst %u\n"
	         "limit 11.0.0.0/8 1/day burst %u total 1/day burst %u",
	         burst, burst / 2, burst);
	assert_int_equal(rig_storm(rig, &one, burst + 1000, 1), burst);
	assert_int_equal(rig_storm(rig, &several, burst + 1000, 8), burst);
}

struct flooded {
	const char *rate;
	double packets_a_second;
	uint32_t length;
	uint32_t burst; /* in packets */
	uint64_t step_ns;
	uint32_t steps;
};

/* Each step offers more than it refills, and is no multiple of a packet's time. */
static void expect_rate(struct rig *rig, const struct flooded *flooded, struct prefix source)
{
	struct packet packet = PACKET(.from = source, .length = flooded->length);
	double each_step = flooded->packets_a_second * (double)flooded->step_ns / SECOND;
	double expected = each_step * flooded->steps;
	uint32_t offer = (uint32_t)each_step + 2;
	uint64_t passed = 0;

	assert_int_equal(rig_flood(rig, &packet, flooded->burst + 100, 1), flooded->burst);
	for (uint32_t step = 0; step < flooded->steps; step++) {
		rig_wait(rig, flooded->step_ns);
		passed += rig_flood(rig, &packet, offer, 1);
	}
	assert_int_equal(passed, (uint64_t)expected);
}

static void no_fraction_is_lost(struct rig *rig)
{
	static const struct flooded cases[] = {
	        {"1/min", 1.0 / 60, 64, 5, 7 * SECOND, 601},
	        {"1/day", 1.0 / 86400, 64, 5, 7 * HOUR, 301},
	        {"7pps", 7, 64, 5, 37 * MS, 601},
	        {"1mbit", 125, 1000, 31, 3 * MS, 601},
	        {"40gbit burst 300000b", 5e9 / 3000, 3000, 100, 1001, 601},
	        {"400gbit burst 300000b", 5e10 / 3000, 3000, 100, 101, 601},
	        {"40gbit", 5e9 / 2500, 2500, 500000, 4 * MS + 77, 3},
	};
	char policy[512];
	int used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		used += sprintf(policy + used, "limit 10.0.0.%zu %s\n", i, cases[i].rate);
	rig_load(rig, "%s", policy);
	for (uint32_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_rate(rig, &cases[i], nth_source(ip("10.0.0.0"), i));
}

static void the_highest_rate_holds_with_its_default_burst(struct rig *rig)
{
	static const struct flooded fastest = {"400gbit", 5e10 / 8000, 8000,
	                                       1562500,   4 * MS + 77, 3};

	rig->now_ns += 10 * YEAR;
	rig_load(rig, "limit any %s", fastest.rate);
	expect_rate(rig, &fastest, ip("10.0.0.0"));
}

static void jitter_within_the_limit_loses_nothing(struct rig *rig)
{
	struct packet packet = PACKET();
	uint64_t seed = rig_seed(rig);

	rig_load(rig, "limit any 5000pps");
	for (uint32_t i = 0; i < scaled(40000); i++) {
		if (one_in(&seed, 100))
			move_to_cpu(random_below(&seed, MAX_CPUS));
		rig_wait(rig, random_below(&seed, 2 * SECOND / 4000));
		assert_true(rig_passes(rig, &packet));
	}
}

static void a_packet_larger_than_the_burst_leaves_a_debt(struct rig *rig)
{
	struct packet large = PACKET(.length = 3000);
	struct packet small = PACKET(.length = 100);

	rig_load(rig, "limit any 8kbit burst 1000b");
	assert_int_equal(rig_send(rig, &large, 2), 1);
	assert_near(rig_source(rig, 0, ip("192.0.2.1")).level.tokens[WEIR_BYTES], -2000, 0.01);
	rig_wait(rig, 2099 * MS);
	assert_false(rig_passes(rig, &small));
	rig_wait(rig, 1 * MS);
	assert_int_equal(rig_send(rig, &small, 2), 1);
	rig_wait(rig, 999 * MS);
	assert_false(rig_passes(rig, &large));
	rig_wait(rig, 1 * MS);
	assert_true(rig_passes(rig, &large));
}

static void a_flood_of_large_packets_leaves_room_for_small_ones(struct rig *rig)
{
	struct packet large = PACKET(.length = 1500);
	struct packet small = PACKET(.length = 100);

	rig_load(rig, "limit any 8kbit burst 4000b");
	assert_int_equal(rig_send(rig, &large, 200), 2);
	assert_int_equal(rig_send(rig, &small, 200), 10);
}

static void steps_come_at_multiples_of_the_period(struct rig *rig)
{
	static const uint32_t offered[] = {3, 5, 7, 9};
	static const uint32_t passed[] = {3, 5, 7, 1};
	struct packet first = PACKET(.from = ip("10.0.0.1"));
	struct packet second = PACKET(.from = ip("10.0.0.2"));

	rig_load(rig, "limit 10.0.0.1 6/3s burst 10 stepped\n"
	              "limit 10.0.0.2 2/10s burst 8 stepped");
	for (size_t i = 0; i < ARRAY_SIZE(offered); i++) {
		rig_wait(rig, SECOND);
		assert_int_equal(rig_send(rig, &first, offered[i]), passed[i]);
	}
	rig_wait(rig, 7 * SECOND);
	assert_int_equal(rig_send(rig, &second, 5), 5);
	rig_wait(rig, SECOND);
	assert_int_equal(rig_send(rig, &second, 5), 3);
	assert_int_equal(rig_source(rig, 1, ip("10.0.0.2")).level.retry_after_ns, 8 * SECOND);
}

static uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

/* Only the upper bound is checked: how much passes depends on when this process gets to run. */
static void the_real_clock_refills_no_faster_than_the_rate(struct rig *rig)
{
	const uint64_t rate = 20000;
	const uint64_t burst = rate / 4;
	struct packet packet = PACKET();
	uint64_t passed = 0;

	rig->options.engine.set_clock = false;
	rig_load(rig, "limit any %" PRIu64 "pps", rate);

	uint64_t start = monotonic_ns();

	while (passed < burst + rate / 10 && monotonic_ns() - start < 20 * SECOND)
		passed += rig_storm(rig, &packet, 20000, 1);
	assert_in_range(passed, burst + rate / 10,
	                burst + rate * (monotonic_ns() - start) / SECOND);
}

/* Fewer tokens have been issued since the clock began than a bucket holds. */
static void buckets_hold_just_after_boot(struct rig *rig)
{
	rig->now_ns = SECOND;
	rig_load(rig, "limit 10.0.0.0 10/hour burst 20 stepped\n"
	              "limit 10.0.0.1 1pps burst 20\n"
	              "limit 10.0.0.2 8kbit burst 20000b\n"
	              "limit 10.0.0.3 total 1pps burst 20");
	for (uint32_t i = 0; i < 4; i++) {
		struct packet packet =
		        PACKET(.from = nth_source(ip("10.0.0.0"), i), .length = 1000);

		assert_int_equal(rig_send(rig, &packet, 100), 20);
	}
}

RIG_TESTS(RIG_TEST(a_burst_passes_and_rests_refill_it, EVERYWHERE),
          RIG_TEST(retry_after_is_when_the_next_packet_passes, EVERYWHERE),
          RIG_TEST(every_cpu_at_once_gets_one_burst, EVERYWHERE),
          RIG_TEST(every_cpu_at_once_gets_one_burst_on_the_real_clock, EVERYWHERE),
          RIG_TEST(every_cpu_at_once_shares_a_large_bucket_and_a_total, EVERYWHERE),
          RIG_TEST(no_fraction_is_lost, EVERYWHERE),
          RIG_TEST(the_highest_rate_holds_with_its_default_burst, XDP_ALONE),
          RIG_TEST(jitter_within_the_limit_loses_nothing, EVERYWHERE),
          RIG_TEST(a_packet_larger_than_the_burst_leaves_a_debt, EVERYWHERE),
          RIG_TEST(a_flood_of_large_packets_leaves_room_for_small_ones, EVERYWHERE),
          RIG_TEST(steps_come_at_multiples_of_the_period, EVERYWHERE),
          RIG_TEST(the_real_clock_refills_no_faster_than_the_rate, EVERYWHERE),
          RIG_TEST(buckets_hold_just_after_boot, EVERYWHERE));
