/* The tokens that CPUs take ahead from overflow buckets. */
#include <string.h>

#include "rig.h"

#define SLOW_RULE "limit any udp dport 1 1/day\n"
#define FAST_RULE "limit any udp dport 2 300pps burst 200\n"

/* On each CPU a flood, and then `each` packets from one source. Returns how many of those pass. */
static uint32_t send_amid_floods(struct rig *rig, uint32_t ticks, uint32_t each)
{
	const struct packet forged = PACKET(.from = ip("32.0.0.0"), .dport = 1);
	const struct packet packet = PACKET(.from = ip("10.0.0.1"), .dport = 2);
	uint32_t passed = 0;

	for (uint32_t tick = 0; tick < ticks; tick++) {
		rig_wait(rig, PROBE_TICK_NS);
		for (unsigned int cpu = 0; cpu < cpu_count(); cpu++) {
			move_to_cpu(cpu);
			rig_flood(rig, &forged, 100, 100);
			passed += rig_send(rig, &packet, each);
		}
	}
	return passed;
}

static void tokens_that_cpus_have_in_stock_add_nothing_to_a_burst(struct rig *rig)
{
	/* Ticks as a cold flow, which draws on stocks, and ticks without before it gets an entry.
	 */
	static const uint32_t cases[][2] = {{3, 0}, {150, 0}, {150, 550}};
	const struct packet packet = PACKET(.from = ip("10.0.0.1"), .dport = 2);
	const struct packet other = PACKET(.from = ip("10.0.0.2"), .dport = 2);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t began;
		double most;
		uint32_t passed;

		rig_load(rig, "attach sources 16\n" SLOW_RULE);
		send_amid_floods(rig, 1, 1);
		rig_apply(rig, "attach sources 16\n" SLOW_RULE FAST_RULE);
		send_amid_floods(rig, 1, 1);
		rig_wait(rig, MINUTE);
		/* The first packet after a rest goes to its bucket, so let that be another's. */
		send_amid_floods(rig, 1, 0);
		rig_passes(rig, &other);
		began = rig->now_ns + PROBE_TICK_NS;
		passed = send_amid_floods(rig, cases[i][0], 3);
		assert_true(passed <= 200 + 300.0 * (double)(rig->now_ns - began) / SECOND);
		/* Before its CPU is flooded, a packet takes from the bucket itself. */
		for (uint32_t tick = 0; tick < cases[i][1]; tick += 10) {
			rig_wait(rig, 10 * PROBE_TICK_NS);
			passed += rig_flood(rig, &packet, 20, 1);
		}
		rig_apply(rig, "attach sources 16\n" FAST_RULE);
		rig_wait(rig, PROBE_TICK_NS);
		passed += rig_flood(rig, &packet, 300, 1);
		assert_true(rig_source(rig, 0, ip("10.0.0.1")).level.fill < 0.01);
		most = 200 + 300.0 * (double)(rig->now_ns - began) / SECOND;
		assert_in_range(passed, most - 200.0 / 8 - 3, most);
	}
}

/* Leaves a full table, and on each CPU a stock of nearly every overflow bucket of port 2. */
static void stock_up(struct rig *rig, const char *rate)
{
	const struct packet forged = PACKET(.from = ip("33.0.0.0"), .dport = 2);

	rig_load(rig, "attach sources 16\n" SLOW_RULE);
	send_amid_floods(rig, 1, 0);
	rig_apply(rig, "attach sources 16\n" SLOW_RULE "limit any udp dport 2 %s", rate);
	rig_storm(rig, &forged, 60000, 60000);
	rig_wait(rig, MINUTE);
}

static void a_raised_rate_refuses_nobody_for_the_sake_of_stocks(struct rig *rig)
{
	const struct packet newcomers = PACKET(.from = ip("10.0.0.0"), .dport = 2);

	stock_up(rig, "1000pps");
	rig_apply(rig, "attach sources 16\n" SLOW_RULE "limit any udp dport 2 100kpps");
	assert_int_equal(rig_flood(rig, &newcomers, 2000, 2000), 2000);
	rig_apply(rig, "attach sources 16\nlimit any udp dport 2 100kpps");
	rig_wait(rig, PROBE_TICK_NS);
	assert_int_equal(rig_flood(rig, &newcomers, 200, 1), 200);
}

static void a_lowered_rate_frees_no_tokens_of_the_stocks(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip("10.0.0.1"), .dport = 2);
	const struct packet other = PACKET(.from = ip("10.0.0.2"), .dport = 2);

	for (uint32_t ticks = 3; ticks < 200; ticks += 150) {
		uint32_t passed;

		stock_up(rig, "300pps burst 200");
		send_amid_floods(rig, 1, 0);
		rig_passes(rig, &other);
		passed = send_amid_floods(rig, ticks, 3);
		rig_apply(rig,
		          "attach sources 16\n" SLOW_RULE "limit any udp dport 2 1/day burst 200");
		passed += rig_flood(rig, &packet, 300, 1);
		assert_in_range(passed, 200 * 3 / 4, 200 + 300 * ticks * PROBE_TICK_NS / SECOND);
	}
}

static void a_drained_source_finds_no_stocks_when_its_buckets_move(struct rig *rig)
{
	char text[1024] = "attach sources 16\n" SLOW_RULE FAST_RULE;

	stock_up(rig, "300pps burst 200");
	send_amid_floods(rig, 150, 3);
	for (int port = 3; port < 17; port++) {
		snprintf(text + strlen(text), sizeof(text) - strlen(text),
		         "limit any udp dport %d 100pps\n", port);
		rig_apply(rig, "%s", text);
		assert_in_range(send_amid_floods(rig, 2, 3), 2, 3);
	}
}

static void a_packet_past_what_stocks_leave_passes_a_full_bucket(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.1"), .dport = 2, .length = 1000);

	packet.gso_size = 5;
	packet.gso_segs = 190;
	stock_up(rig, "300pps burst 200");
	assert_true(rig_passes(rig, &packet));
}

RIG_TESTS(RIG_TEST(tokens_that_cpus_have_in_stock_add_nothing_to_a_burst, EVERYWHERE),
          RIG_TEST(a_raised_rate_refuses_nobody_for_the_sake_of_stocks, XDP_ALONE),
          RIG_TEST(a_lowered_rate_frees_no_tokens_of_the_stocks, XDP_ALONE),
          RIG_TEST(a_drained_source_finds_no_stocks_when_its_buckets_move, XDP_ALONE),
          RIG_TEST(a_packet_past_what_stocks_leave_passes_a_full_bucket, TC_ALONE));
