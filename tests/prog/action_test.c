/* What becomes of the excess. */
#include <string.h>

#include "framings.h"
#include "rig.h"

#define ECN_BITS 3
#define ECT_0 2

static struct prefix source_in(enum weir_family family, uint32_t n)
{
	return nth_source(ip(family == WEIR_IPV4 ? "10.0.0.0" : "2001:db8::"), n);
}

/* Compares every byte, the checksum included, with a packet that was built with that TOS. */
static void expect_tos(struct rig *rig, const struct framing *framing, struct flow flow,
                       uint8_t tos)
{
	struct packet packet = packet_framed(framing, flow);
	struct packet after;

	assert_false(rig_run(rig, &packet, &after).dropped);
	flow.tos = tos;
	packet = packet_framed(framing, flow);
	assert_int_equal(after.length, packet.length);
	assert_memory_equal(after.bytes, packet.bytes, packet.length);
}

static void dscp_keeps_the_ecn_bits_and_the_checksum(struct rig *rig)
{
	rig_load(rig, "limit any 1/day burst 1 dscp 43");
	for (uint32_t i = 0; i < 512; i++) {
		const struct framing *framing = &framings[i % framing_count];
		struct flow flow = {.from = source_in(i % 2, i * 257), .tos = i / 2};

		expect_tos(rig, framing, flow, flow.tos);
		expect_tos(rig, framing, flow, 43 << 2 | (flow.tos & ECN_BITS));
	}
	assert_packets(rig_tally(rig), WEIR_MARKED, 512);
	assert_packets(rig_rule(rig, 0).tally, WEIR_MARKED, 512);
}

static void ecn_keeps_the_dscp_and_drops_what_cannot_carry_it(struct rig *rig)
{
	rig_load(rig, "limit any 1/day burst 1 ecn");
	for (uint32_t i = 0; i < 512; i++) {
		const struct framing *framing = &framings[i % framing_count];
		struct flow flow = {.from = source_in(i % 2, i * 257), .tos = i / 2};
		struct packet packet = packet_framed(framing, flow);

		expect_tos(rig, framing, flow, flow.tos);
		if (flow.tos & ECN_BITS)
			expect_tos(rig, framing, flow, flow.tos | ECN_BITS);
		assert_false(rig_passes(rig, &packet));
	}
	assert_packets(rig_tally(rig), WEIR_MARKED, 384);
}

/* Sends `count` packets, and counts those that come out with the TOS or mark of `marked`. */
static uint32_t count_marked(struct rig *rig, const struct packet *packet, uint32_t count,
                             uint8_t tos, uint32_t mark)
{
	uint32_t marked = 0;

	while (count--) {
		struct packet after;
		struct outcome outcome = rig_run(rig, packet, &after);

		marked += !outcome.dropped && packet_tos(&after) == tos && outcome.mark == mark;
	}
	return marked;
}

static void ecn_runs_one_burst_into_debt(struct rig *rig)
{
	struct packet capable = PACKET(.tos = ECT_0);
	struct packet incapable = PACKET();

	rig_load(rig, "limit any 10pps burst 100 ecn");
	assert_int_equal(count_marked(rig, &capable, 100, ECT_0, 0), 100);
	assert_int_equal(rig_send(rig, &incapable, 100), 0);
	assert_int_equal(count_marked(rig, &capable, 300, ECN_BITS, 0), 100);
	rig_wait(rig, 10 * SECOND + 500 * MS);
	assert_int_equal(count_marked(rig, &capable, 10, ECT_0, 0), 5);
}

static void mark_changes_only_the_bits_of_its_mask(struct rig *rig)
{
	static const uint32_t marks[] = {7, 0xabcd12ef, 0x2bcd00ef};

	rig_load(rig, "limit 10.0.0.0 1pps burst 3 mark 7\n"
	              "limit 10.0.0.1 1pps burst 3 mark 0x1200/0xff00\n"
	              "limit 10.0.0.2 1pps burst 3 mark 0/0xff00\n"
	              "limit 10.0.0.2 udp 1pps burst 3 mark 0/0x80000000");
	for (uint32_t i = 0; i < ARRAY_SIZE(marks); i++) {
		struct packet packet = PACKET(.from = source_in(WEIR_IPV4, i));

		packet.mark = 0xabcdcdef;
		assert_int_equal(count_marked(rig, &packet, 3, 0, packet.mark), 3);
		assert_int_equal(count_marked(rig, &packet, 200, 0, marks[i]), 200);
		/* The excess was not charged. */
		rig_wait(rig, 2 * SECOND);
		assert_int_equal(count_marked(rig, &packet, 10, 0, packet.mark), 2);
	}
	assert_packets(rig_tally(rig), WEIR_MARKED, 3 * 208);
}

static void each_exceeded_bucket_acts_and_a_drop_wins(struct rig *rig)
{
	struct packet packet = PACKET();

	rig_load(rig, "limit any 1/day burst 10 dscp 8\n"
	              "limit any udp 1/day burst 20 mark 5\n"
	              "limit any dport 9 1/day burst 30\n"
	              "limit any 1/day burst 5 monitor");
	assert_int_equal(count_marked(rig, &packet, 10, 0, 0), 10);
	assert_int_equal(count_marked(rig, &packet, 10, 8 << 2, 0), 10);
	assert_int_equal(count_marked(rig, &packet, 10, 8 << 2, 5), 10);
	assert_int_equal(rig_send(rig, &packet, 100), 0);
	assert_packets(rig_tally(rig), WEIR_PASSED, 5);
	assert_packets(rig_tally(rig), WEIR_MONITORED, 5);
	assert_packets(rig_tally(rig), WEIR_MARKED, 20);
	assert_packets(rig_rule(rig, 0).tally, WEIR_MARKED, 20);
	assert_packets(rig_rule(rig, 1).tally, WEIR_MARKED, 10);
	assert_packets(rig_rule(rig, 2).tally, WEIR_DROPPED, 100);
	assert_packets(rig_rule(rig, 3).tally, WEIR_MONITORED, 25);
}

static void monitor_never_outranks_a_rule_that_enforces(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.1"));

	rig_load(rig, "limit any 1/day burst 100\n"
	              "limit 10.0.0.1 1/day burst 30 monitor");
	assert_int_equal(count_marked(rig, &packet, 300, 0, 0), 100);
	assert_packets(rig_source(rig, 1, ip("10.0.0.1")).tally, WEIR_MONITORED, 70);
}

static void totals_nest_and_only_packets_within_their_limit_pay(struct rig *rig)
{
	static const struct {
		const char *source;
		uint32_t passes;
	} senders[] = {{"10.1.1.1", 10}, {"10.1.1.2", 5},  {"10.1.2.1", 25}, {"10.1.2.2", 0},
	               {"10.2.0.1", 20}, {"10.2.0.2", 10}, {"11.0.0.1", 30}, {"2001:db8::1", 0}};

	rig_load(rig, "limit any 1/day burst 50 total 1/day burst 100\n"
	              "limit 10.0.0.0/8 1/day burst 20 total 1/day burst 70\n"
	              "limit 10.1.0.0/16 total 1/day burst 40\n"
	              "limit 10.1.1.0/24 1/day burst 10 total 1/day burst 15");
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
		struct packet packet = PACKET(.from = ip(senders[i].source));

		assert_int_equal(rig_send(rig, &packet, 100), senders[i].passes);
	}
	assert_near(rig_source(rig, 3, ip("10.1.1.2")).level.tokens[WEIR_PACKETS], 5, 1e-3);
	assert_near(rig_rule(rig, 0).total.tokens[WEIR_PACKETS], 0, 1e-3);
}

static void a_wider_total_takes_its_own_action(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.1"));

	rig_load(rig, "limit any total 1/day burst 10 dscp 8\n"
	              "limit 10.0.0.0/8 1/day burst 30");
	assert_int_equal(count_marked(rig, &packet, 100, 8 << 2, 0), 20);
	assert_packets(rig_rule(rig, 0).tally, WEIR_MARKED, 20);
	assert_packets(rig_rule(rig, 1).tally, WEIR_DROPPED, 70);
}

static void a_ban_covers_what_its_rule_matches_for_its_time(struct rig *rig)
{
	struct packet ssh = PACKET(.dport = 22);
	struct packet web = PACKET(.dport = 80);

	rig_load(rig, "limit any dport 22 10pps burst 3 ban 10min");
	assert_int_equal(rig_send(rig, &ssh, 4), 3);
	assert_int_equal(rig_send(rig, &web, 100), 100);
	rig_wait(rig, 9 * MINUTE);
	assert_int_equal(rig_send(rig, &ssh, 100), 0);

	struct source_reading source = rig_source(rig, 0, ip("192.0.2.1"));

	assert_near(source.ban_left_ns, MINUTE, MS);
	assert_near(source.level.retry_after_ns, MINUTE, MS);
	rig_wait(rig, MINUTE - 2 * MS);
	assert_int_equal(rig_send(rig, &ssh, 50), 0);
	rig_wait(rig, 3 * MS);
	assert_int_equal(rig_send(rig, &ssh, 3), 3);
	assert_int_equal(rig_interface(rig).bans, 1);
}

static int unban(struct rig *rig, const char *text, bool dry_run)
{
	struct prefix address;
	struct error error;

	assert_done(prefix_parse(text, &address, &error), error);
	return engine_unban(rig->loaded->engine, &address, dry_run, &error);
}

static void unban_frees_only_the_sources_that_it_names(struct rig *rig)
{
	const struct packet packets[] = {
	        PACKET(.from = ip("10.0.0.1")), PACKET(.from = ip("10.0.0.2")),
	        PACKET(.from = ip("2001:db8::1")), PACKET(.from = ip("10.0.1.1"))};

	rig_load(rig, "limit any 1/hour burst 3 ban 1d");
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++)
		assert_int_equal(rig_storm(rig, &packets[i], 500, 1), 3);
	assert_int_equal(rig_interface(rig).bans, 4);
	assert_int_equal(unban(rig, "10.0.0.0/8", true), 3);
	assert_int_equal(unban(rig, "10.0.0.0/24", false), 2);
	assert_int_equal(unban(rig, "10.0.0.0/24", false), 0);
	assert_int_equal(unban(rig, "2001:db8::99", false), 1);
	rig_wait(rig, PROBE_TICK_NS);
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++)
		assert_int_equal(rig_send(rig, &packets[i], 10), i < 3 ? 3 : 0);
	assert_packets(rig_source(rig, 0, ip("10.0.0.1")).tally, WEIR_PASSED, 6);
}

static void a_total_bans_nobody(struct rig *rig)
{
	struct packet packet = PACKET();

	rig_load(rig, "limit any 1/day burst 20 total 5pps burst 5 ban 1h");
	assert_int_equal(rig_send(rig, &packet, 100), 5);
	rig_wait(rig, SECOND);
	assert_int_equal(rig_send(rig, &packet, 100), 5);
	assert_int_equal(rig_interface(rig).bans, 0);
}

/* Tokens that one CPU holds, or that are about to be refunded, are not spent. */
static void a_source_within_its_burst_is_never_banned(struct rig *rig)
{
	const uint32_t each = 25000 / cpu_count();
	struct packet packet = PACKET();

	rig_load(rig, "limit any 100kpps ban 1h");
	assert_int_equal(rig_storm(rig, &packet, each, 1), each * cpu_count());
	assert_int_equal(rig_interface(rig).bans, 0);
}

RIG_TESTS(RIG_TEST(dscp_keeps_the_ecn_bits_and_the_checksum, EVERYWHERE),
          RIG_TEST(ecn_keeps_the_dscp_and_drops_what_cannot_carry_it, EVERYWHERE),
          RIG_TEST(ecn_runs_one_burst_into_debt, EVERYWHERE),
          RIG_TEST(mark_changes_only_the_bits_of_its_mask, WITH_TC),
          RIG_TEST(each_exceeded_bucket_acts_and_a_drop_wins, WITH_TC),
          RIG_TEST(monitor_never_outranks_a_rule_that_enforces, EVERYWHERE),
          RIG_TEST(totals_nest_and_only_packets_within_their_limit_pay, EVERYWHERE),
          RIG_TEST(a_wider_total_takes_its_own_action, EVERYWHERE),
          RIG_TEST(a_ban_covers_what_its_rule_matches_for_its_time, EVERYWHERE),
          RIG_TEST(unban_frees_only_the_sources_that_it_names, EVERYWHERE),
          RIG_TEST(a_total_bans_nobody, EVERYWHERE),
          RIG_TEST(a_source_within_its_burst_is_never_banned, EVERYWHERE));
