/* Overflow buckets, as rules and sources come and go. */
#include <string.h>

#include "rig.h"

#define ADDED_RULES 14

static void add_rule(struct rig *rig, char *text, size_t size, int port, const char *rate)
{
	snprintf(text + strlen(text), size - strlen(text), "limit any udp dport %d %s\n", port,
	         rate);
	rig_apply(rig, "%s", text);
}

static void rules_added_one_by_one_each_get_their_share(struct rig *rig)
{
	char text[1024] = "attach sources 64\n";

	rig_load(rig, "%s", text);
	for (int port = 1; port <= ADDED_RULES; port++)
		add_rule(rig, text, sizeof(text), port, "100pps");
	for (int port = 1; port <= ADDED_RULES; port++) {
		const struct packet packet = PACKET(.from = ip("10.0.0.0"), .dport = port);

		assert_int_equal(rig_flood(rig, &packet, 5000, 5000), 5000);
	}
}

static void no_source_gains_a_burst_as_its_rule_shrinks_and_grows(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip("10.0.0.0"), .dport = 1);
	char text[1024] = "attach sources 16\n";

	rig_load(rig, "%s", text);
	add_rule(rig, text, sizeof(text), 1, "1/day burst 1");
	assert_in_range(rig_flood(rig, &packet, 500, 500), 450, 500);
	for (int port = 2; port <= ADDED_RULES; port++) {
		add_rule(rig, text, sizeof(text), port, "100pps");
		assert_int_equal(rig_flood(rig, &packet, 500, 500), 0);
	}
	rig_apply(rig, "attach sources 16\nlimit any udp dport 1 1/day burst 1");
	assert_int_equal(rig_flood(rig, &packet, 500, 500), 0);
}

static void one_refilled_rate_of_two_does_not_expose_a_newcomer_to_a_ban(struct rig *rig)
{
	const struct packet forged = PACKET(.from = ip("10.1.0.0"), .length = 1000);
	const struct packet newcomer = PACKET(.from = ip("10.0.0.200"), .length = 1000);
	const struct packet small = PACKET(.from = ip("10.0.0.0"), .length = 60);

	rig_load(rig, "attach sources 16\nlimit any 100pps 8kbit burst 3000b ban 1h");
	rig_flood(rig, &small, 16, 16);
	rig_flood(rig, &forged, 250000, 250000);
	rig_wait(rig, 500 * MS);
	rig_passes(rig, &newcomer);
	assert_int_equal(rig_source(rig, 0, ip("10.0.0.200")).ban_left_ns, 0);
}

static void a_total_holds_a_flood_and_spares_its_overflow_buckets(struct rig *rig)
{
	const struct packet forged = PACKET(.from = ip("32.0.0.0"));
	const struct packet newcomers = PACKET(.from = ip("10.0.0.0"));
	const uint32_t sent = 100000;

	rig_load(rig, "attach sources 16\nlimit any 1/day burst 8 total 100/min burst 3000");
	assert_int_equal(rig_flood(rig, &forged, sent, sent), 3000);
	assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 3000);
	assert_packets(rig_rule(rig, 0).tally, WEIR_DROPPED, sent - 3000);
	assert_int_equal(rig_interface(rig).overflow_packets, sent - 16);
	rig_wait(rig, HOUR);
	assert_int_equal(rig_flood(rig, &newcomers, 2000, 2000), 2000);
}

/* More than their words of the filter have places for, in some cases. */
static void every_source_of_a_full_table_is_found_in_a_flood(struct rig *rig)
{
	const struct packet residents = PACKET(.from = ip("10.0.0.0"));
	const struct packet forged = PACKET(.from = ip("32.0.0.0"));
	const uint32_t size = scaled(200000);

	rig_load(rig, "attach sources %u\nlimit any 1/min burst 100", size);
	for (int generation = 0; generation < 2; generation++) {
		rig_wait(rig, HOUR);
		for (uint32_t i = 0; i < size; i += 500) {
			const struct packet batch =
			        PACKET(.from = nth_source(ip(generation ? "10.0.0.0" : "32.0.0.0"),
			                                  i));

			rig_flood(rig, &batch, 500, 500);
			rig_wait(rig, PROBE_TICK_NS);
		}
	}
	assert_int_equal(rig_interface(rig).overflow_packets, 0);
	rig_flood(rig, &forged, 2000, 2000);
	rig_flood(rig, &residents, size, size);
	assert_int_equal(rig_interface(rig).overflow_packets, 2000);
}

#define MOVER_BURST 4000

struct move {
	struct rig *rig;
	uint32_t passed;
};

/* CPU 0 finds room for the source while the others, whose search is over, go on without. */
static void flood_while_moving(unsigned int cpu, void *context)
{
	const struct packet mover = PACKET(.from = ip("10.0.0.1"));
	struct move *move = context;

	if (cpu == 0) {
		while (rig_interface(move->rig).overflow_packets < MOVER_BURST / 4)
			continue;
		rig_wait(move->rig, 2 * MS);
	}
	__atomic_add_fetch(&move->passed, rig_flood(move->rig, &mover, MOVER_BURST, 1),
	                   __ATOMIC_RELAXED);
}

static void a_source_gains_no_packet_by_moving_in_under_other_cpus(struct rig *rig)
{
	const struct packet residents = PACKET(.from = ip("10.1.0.0"));

	if (cpu_count() < 2) {
		print_message("needs two CPUs\n");
		skip();
	}
	for (uint32_t round = 0; round < scaled(20); round++) {
		struct move move = {.rig = rig};

		rig->now_ns += DAY - rig->now_ns % DAY;
		rig_load(rig, "attach sources 16\nlimit any 1/min burst %d", MOVER_BURST);
		rig_flood(rig, &residents, 16, 16);
		/* They can be reclaimed from 1 ms later on, which is in the same tick. */
		rig_wait(rig, MINUTE + 49 * MS);
		on_every_cpu(flood_while_moving, &move);
		assert_in_range(move.passed, MOVER_BURST - cpu_count(), MOVER_BURST);
		assert_true(rig_source(rig, 0, ip("10.0.0.1")).level.fill < 0.001);
	}
}

RIG_TESTS(RIG_TEST(rules_added_one_by_one_each_get_their_share, XDP_ALONE),
          RIG_TEST(no_source_gains_a_burst_as_its_rule_shrinks_and_grows, XDP_ALONE),
          RIG_TEST(one_refilled_rate_of_two_does_not_expose_a_newcomer_to_a_ban, XDP_ALONE),
          RIG_TEST(a_total_holds_a_flood_and_spares_its_overflow_buckets, EVERYWHERE),
          RIG_TEST(every_source_of_a_full_table_is_found_in_a_flood, XDP_ALONE),
          RIG_TEST(a_source_gains_no_packet_by_moving_in_under_other_cpus, EVERYWHERE));
