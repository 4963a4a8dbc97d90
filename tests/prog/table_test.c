/* A table of RIG_SOURCES under floods of forged sources. */
#include "rig.h"

#define FORGED "32.0.0.0"
#define MANY 100000 /* enough to drain most overflow buckets of a small burst */

/* Sends one packet from each of `count` new sources, over `ticks` ticks. Returns how many pass. */
static uint32_t forge(struct rig *rig, uint16_t port, uint32_t count, uint32_t ticks)
{
	static uint32_t used;
	uint32_t each = count / ticks;
	uint32_t passed = 0;

	for (uint32_t tick = 0; tick < ticks; tick++) {
		struct packet packet = PACKET(.from = nth_source(ip(FORGED), used), .dport = port);

		passed += rig_flood(rig, &packet, each, each);
		used += each;
		rig_wait(rig, PROBE_TICK_NS);
	}
	return passed;
}

static uint32_t a_million(void)
{
	return scaled(1000000);
}

/* Offers `each` packets from each of `count` sources, and expects `passed` of each to pass. */
static void expect_each(struct rig *rig, struct flow flow, uint32_t count, uint32_t each,
                        uint32_t passed)
{
	for (uint32_t i = 0; i < count; i++) {
		struct packet packet = packet_of(flow);
		uint32_t found = rig_send(rig, &packet, each);

		if (found != passed)
			fail_msg("source %u passed %u, not %u, with %" PRIu64
			         " packets in overflow",
			         i, found, passed, rig_interface(rig).overflow_packets);
		flow.from = nth_source(flow.from, 1);
	}
}

static void every_source_gets_a_bucket_while_there_is_room(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.0"));

	rig_load(rig, "limit any 1/day burst 2");
	assert_int_equal(rig_flood(rig, &packet, 3 * RIG_SOURCES, RIG_SOURCES), 2 * RIG_SOURCES);
	assert_int_equal(rig_interface(rig).table_size, RIG_SOURCES);
	assert_int_equal(rig_interface(rig).table_used, RIG_SOURCES);
	assert_int_equal(rig_interface(rig).overflow_packets, 0);

	forge(rig, 0, 100, 1);
	assert_int_equal(rig_interface(rig).table_used, RIG_SOURCES);
	assert_int_equal(rig_interface(rig).overflow_packets, 100);
}

static void forged_sources_neither_refill_nor_drain_a_bucket(struct rig *rig)
{
	const struct flow drained = {.from = ip("10.0.0.0")};
	const struct flow known = {.from = ip("2001:db8::")};

	rig_load(rig, "limit any 1/hour burst 10");
	expect_each(rig, drained, 50, 12, 10);
	expect_each(rig, known, 50, 3, 3);
	forge(rig, 0, a_million(), 4);
	assert_true(rig_interface(rig).overflow_packets >= a_million() - RIG_SOURCES);
	expect_each(rig, drained, 50, 12, 0);
	expect_each(rig, known, 50, 12, 7);
	assert_packets(rig_source(rig, 0, known.from).tally, WEIR_PASSED, 10);
}

static void a_heavy_newcomer_is_limited_and_light_ones_pass(struct rig *rig)
{
	const uint32_t ticks = 10;
	struct packet heavy = PACKET(.from = ip("10.0.0.1"));
	uint32_t passed = 0;

	rig_load(rig, "limit any 1000pps");
	for (uint32_t round = 0; round < ticks; round++) {
		assert_int_equal(forge(rig, 0, a_million() / ticks, 1), a_million() / ticks);
		rig_wait(rig, 100 * MS - PROBE_TICK_NS);
	}
	for (uint32_t round = 0; round < ticks; round++) {
		forge(rig, 0, 2 * RIG_SOURCES, 1);
		passed += rig_send(rig, &heavy, 300);
		rig_wait(rig, 5 * PROBE_TICK_NS);
	}
	assert_in_range(passed, 250, 250 + 6 * ticks * PROBE_TICK_NS / MS);
}

static void a_source_gains_nothing_by_moving_into_the_table(struct rig *rig)
{
	const struct flow movers = {.from = ip("10.0.0.0")};

	rig_load(rig, "limit any 1/min burst 10");
	forge(rig, 0, RIG_SOURCES, 1);
	for (uint32_t i = 0; i < 20; i++) {
		struct packet packet = PACKET(.from = nth_source(movers.from, i));

		assert_true(rig_send(rig, &packet, 20) <= 10);
	}
	/* The forged sources' buckets are full again, and make way. */
	rig_wait(rig, 61 * SECOND);
	for (uint32_t i = 0; i < 20; i++) {
		struct packet packet = PACKET(.from = nth_source(movers.from, i));

		assert_true(rig_send(rig, &packet, 20) <= 1);
	}
	assert_true(rig_source(rig, 0, nth_source(movers.from, 19)).level.fill < 0.1);
}

static void a_flood_on_one_rule_leaves_room_for_the_others(struct rig *rig)
{
	rig_load(rig, "limit any udp dport 53 1/hour burst 5\n"
	              "limit any udp dport 22 1/hour burst 5\n"
	              "limit 10.9.0.0/24 udp dport 53 1/hour burst 7");
	forge(rig, 53, MANY, 2);

	uint64_t overflowed = rig_interface(rig).overflow_packets;

	expect_each(rig, (struct flow){.from = ip("10.0.0.0"), .dport = 22}, 500, 6, 5);
	expect_each(rig, (struct flow){.from = ip("10.9.0.0"), .dport = 53}, 256, 8, 7);
	assert_int_equal(rig_interface(rig).overflow_packets, overflowed);
}

static void rules_do_not_share_overflow_buckets(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.0"), .dport = 22);

	rig_load(rig, "limit any udp dport 53 1/hour burst 5\n"
	              "limit any udp dport 22 1/hour burst 5");
	forge(rig, 22, RIG_SOURCES, 1);
	forge(rig, 53, MANY, 1);
	assert_int_equal(rig_flood(rig, &packet, 100, 100), 100);
}

static void the_table_recovers_by_itself(struct rig *rig)
{
	const struct flow newcomers = {.from = ip("10.0.0.0")};

	rig_load(rig, "limit any 1pps burst 3");
	forge(rig, 0, MANY, 2);
	rig_wait(rig, 4 * SECOND);

	uint64_t overflowed = rig_interface(rig).overflow_packets;

	for (uint32_t batch = 0; batch < 30; batch++) {
		expect_each(rig, (struct flow){.from = nth_source(newcomers.from, batch * 100)},
		            100, 4, 3);
		rig_wait(rig, PROBE_TICK_NS);
	}
	assert_int_equal(rig_interface(rig).overflow_packets, overflowed);

	struct weir_tally tally = rig_source(rig, 0, newcomers.from).tally;

	assert_packets(tally, WEIR_PASSED, 3);
	assert_packets(tally, WEIR_DROPPED, 1);
}

static void a_reclaimed_source_returns_without_its_old_counts(struct rig *rig)
{
	const struct packet flooder = PACKET(.from = ip("10.0.0.1"));

	rig_load(rig, "attach sources 16\nlimit any 1pps burst 5");
	rig_storm(rig, &flooder, 1000, 1);
	rig_wait(rig, HOUR);
	forge(rig, 0, 16, 1);
	rig_wait(rig, HOUR);
	assert_true(rig_passes(rig, &flooder));
	assert_packets(rig_source(rig, 0, ip("10.0.0.1")).tally, WEIR_DROPPED, 0);
	assert_int_equal(rig_storm(rig, &flooder, 100, 1), 4);
	assert_packets(rig_source(rig, 0, ip("10.0.0.1")).tally, WEIR_DROPPED,
	               100 * cpu_count() - 4);
}

static void a_removed_rule_gives_up_its_room(struct rig *rig)
{
	rig_load(rig, "limit any 1/day burst 3");
	forge(rig, 0, RIG_SOURCES, 1);
	rig_apply(rig, "limit any udp 1/day burst 3");
	rig_wait(rig, SECOND);
	expect_each(rig, (struct flow){.from = ip("10.0.0.0")}, 200, 4, 3);
	assert_int_equal(rig_interface(rig).overflow_packets, 0);
}

static void a_rule_added_under_a_flood_gets_room(struct rig *rig)
{
	rig_load(rig, "limit any udp dport 53 10pps");
	forge(rig, 53, 2 * RIG_SOURCES, 1);
	rig_apply(rig, "limit any udp dport 53 10pps\n"
	               "limit any udp dport 22 1/hour burst 5");
	for (int round = 0; round < 4; round++) {
		rig_wait(rig, 200 * MS);
		forge(rig, 53, 2 * RIG_SOURCES, 1);
	}

	uint64_t overflowed = rig_interface(rig).overflow_packets;

	expect_each(rig, (struct flow){.from = ip("10.0.0.0"), .dport = 22}, 100, 6, 5);
	assert_int_equal(rig_interface(rig).overflow_packets, overflowed);
}

static void a_ban_survives_and_overflow_bans_nobody(struct rig *rig)
{
	const struct flow banned = {.from = ip("10.0.0.0")};

	rig_load(rig, "limit any 10pps burst 2 ban 1h");
	expect_each(rig, banned, 50, 3, 2);
	for (int round = 0; round < 4; round++) {
		rig_wait(rig, 10 * MINUTE);
		forge(rig, 0, MANY / 4, 1);
	}
	expect_each(rig, banned, 50, 3, 0);
	assert_int_equal(rig_interface(rig).bans, 50);
}

#define WATCHED 64

struct churn {
	struct rig *rig;
	uint32_t next_forged;
	uint32_t watched_passed;
};

static void churn_table(unsigned int cpu, void *context)
{
	struct churn *churn = context;
	struct packet watched = PACKET(.from = ip("10.0.0.0"));
	const uint32_t batch = 300;

	for (uint32_t round = 0; round < scaled(200); round++) {
		/* Ranges overlap, so that CPUs race for the same new source too. */
		uint32_t first =
		        __atomic_fetch_add(&churn->next_forged, batch / 2, __ATOMIC_RELAXED);
		struct packet forged = PACKET(.from = nth_source(ip(FORGED), first));

		if (cpu == 0)
			rig_wait(churn->rig, 60 * MS);
		rig_flood(churn->rig, &forged, 3 * batch, batch);
		__atomic_add_fetch(&churn->watched_passed,
		                   rig_flood(churn->rig, &watched, 4 * WATCHED, WATCHED),
		                   __ATOMIC_RELAXED);
	}
}

static void count_row(const struct source_reading *source, void *context)
{
	uint32_t *rows = context;

	(*rows)++;
	/* More would be another source's packets, counted in a bucket that was reused. */
	if (source->rule == 0)
		assert_true(source->tally.of[WEIR_PASSED].packets <= 6);
}

static void churn_on_every_cpu_harms_no_bucket(struct rig *rig)
{
	struct churn churn = {.rig = rig};
	struct error error;
	uint32_t rows = 0;

	rig_load(rig, "attach sources 512\n"
	              "limit any 1000pps\n"
	              "limit 10.0.0.0/26 1/day burst 50");
	expect_each(rig, (struct flow){.from = ip("10.0.0.0")}, WATCHED, 1, 1);
	on_every_cpu(churn_table, &churn);
	assert_int_equal(churn.watched_passed, WATCHED * 49);
	for (uint32_t i = 0; i < WATCHED; i++)
		assert_packets(rig_source(rig, 1, nth_source(ip("10.0.0.0"), i)).tally,
		               WEIR_DROPPED, 4 * scaled(200) * cpu_count() - 49);
	assert_done(engine_read_sources(rig->loaded->engine, count_row, &rows, &error), error);
	assert_int_equal(rig_interface(rig).table_used, rows);
	assert_in_range(rows, 400, 512);
}

static void in_a_flood_only_newcomers_that_exceed_are_banned(struct rig *rig)
{
	rig_load(rig, "limit any 10pps burst 2 ban 1h");
	for (int round = 0; round < 4; round++) {
		forge(rig, 0, MANY / 2, 1);
		rig_wait(rig, 80 * MS);
	}
	assert_int_equal(rig_interface(rig).bans, 0);

	/* That is no shelter for those who do flood. */
	struct packet flooders = PACKET(.from = ip("10.0.0.0"));

	for (int tick = 0; tick < 10; tick++) {
		rig_flood(rig, &flooders, 20 * 20, 20);
		rig_wait(rig, PROBE_TICK_NS);
	}
	assert_int_equal(rig_interface(rig).bans, 20);
}

/* Once a flood has used up a tick's search for room, sources are looked for in another way. */
static void known_sources_are_found_in_the_midst_of_a_flood(struct rig *rig)
{
	const uint32_t known = 1000;
	const uint32_t rounds = 6;
	struct packet packet = PACKET(.from = ip("10.0.0.0"));

	rig_load(rig, "limit any 1000pps\nlimit 10.0.0.0/16 1/day burst 3");
	for (uint32_t round = 0; round < rounds; round++) {
		struct packet forged = PACKET(.from = nth_source(ip(FORGED), round << 16));

		if (round == rounds / 2)
			rig_apply(rig, "limit any 2000pps\nlimit 10.0.0.0/16 1/day burst 3");
		rig_storm(rig, &forged, 2 * RIG_SOURCES, 2 * RIG_SOURCES);

		uint64_t overflowed = rig_interface(rig).overflow_packets;

		assert_int_equal(rig_flood(rig, &packet, known, known), round < 3 ? known : 0);
		assert_int_equal(rig_interface(rig).overflow_packets, overflowed);
		rig_wait(rig, 100 * MS);
	}
}

RIG_TESTS(RIG_TEST(every_source_gets_a_bucket_while_there_is_room, EVERYWHERE),
          RIG_TEST(forged_sources_neither_refill_nor_drain_a_bucket, EVERYWHERE),
          RIG_TEST(a_heavy_newcomer_is_limited_and_light_ones_pass, EVERYWHERE),
          RIG_TEST(a_source_gains_nothing_by_moving_into_the_table, EVERYWHERE),
          RIG_TEST(a_flood_on_one_rule_leaves_room_for_the_others, EVERYWHERE),
          RIG_TEST(rules_do_not_share_overflow_buckets, EVERYWHERE),
          RIG_TEST(the_table_recovers_by_itself, EVERYWHERE),
          RIG_TEST(a_reclaimed_source_returns_without_its_old_counts, EVERYWHERE),
          RIG_TEST(a_removed_rule_gives_up_its_room, EVERYWHERE),
          RIG_TEST(a_rule_added_under_a_flood_gets_room, EVERYWHERE),
          RIG_TEST(a_ban_survives_and_overflow_bans_nobody, EVERYWHERE),
          RIG_TEST(churn_on_every_cpu_harms_no_bucket, EVERYWHERE),
          RIG_TEST(in_a_flood_only_newcomers_that_exceed_are_banned, EVERYWHERE),
          RIG_TEST(known_sources_are_found_in_the_midst_of_a_flood, EVERYWHERE));
