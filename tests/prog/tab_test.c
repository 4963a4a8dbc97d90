/* Sources whose words are lent to tabs behave as those whose words are not. */
#include "kernel/parts.h"
#include "rig.h"

#define FIRST "10.0.0.0"
#define SOURCES 200

static uint32_t tabs_in_use(const struct rig *rig)
{
	const struct map *map = &rig->loaded->engine->maps[WEIR_MAP_TABS];
	const struct weir_tab *tabs = map->data;
	uint32_t count = 0;

	for (uint32_t i = 0; i < map->count * WEIR_TABS_PER_LINE; i++)
		count += tabs[i].slip != 0;
	return count;
}

/* Two packets from each source, with a rest after each in which every bucket refills. */
static void earn_tabs(struct rig *rig, const struct packet *packet, uint32_t sources)
{
	for (int i = 0; i < 2; i++) {
		assert_int_equal(rig_flood(rig, packet, sources, sources), sources);
		rig_wait(rig, HOUR);
	}
	assert_true(tabs_in_use(rig) >= sources * 9 / 10);
}

/* A packet from each source in each tick keeps them cold. Returns how many passed. */
static uint32_t trickle(struct rig *rig, const struct packet *packet, uint32_t rounds)
{
	uint32_t passed = 0;

	for (uint32_t i = 0; i < rounds; i++) {
		passed += rig_flood(rig, packet, SOURCES, SOURCES);
		rig_wait(rig, PROBE_TICK_NS);
	}
	return passed;
}

static void expect_rows(const struct rig *rig, uint32_t rule, const struct packet *packet,
                        uint64_t passed, uint64_t dropped)
{
	for (uint32_t i = 0; i < SOURCES; i++) {
		const struct weir_tally tally =
		        rig_source(rig, rule, nth_source(ip(FIRST), i)).tally;

		assert_packets(tally, WEIR_PASSED, passed);
		assert_packets(tally, WEIR_DROPPED, dropped);
		assert_int_equal(tally.of[WEIR_PASSED].bytes, passed * packet->length);
	}
}

static void tokens_and_counts_stay_exact(struct rig *rig)
{
	static const struct {
		const char *rate;
		uint32_t length;
	} cases[] = {
	        {"1/min burst 100", 60},
	        {"1/min burst 100", 3000},
	        {"8bit burst 100000b", 1000},
	        {"1/min burst 100 total 1mpps", 60},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct packet packet = PACKET(.from = ip(FIRST), .length = cases[i].length);

		rig_load(rig, "limit any %s", cases[i].rate);
		earn_tabs(rig, &packet, SOURCES);
		assert_int_equal(trickle(rig, &packet, 70), 70 * SOURCES);
		expect_rows(rig, 0, &packet, 72, 0);
		assert_near(rig_source(rig, 0, ip(FIRST)).level.fill, 0.3, 0.001);
		assert_int_equal(trickle(rig, &packet, 40), 30 * SOURCES);
		expect_rows(rig, 0, &packet, 102, 10);
		assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 102 * SOURCES);
	}
}

static void cpus_that_race_to_lend_and_to_take_lose_nothing(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip(FIRST), .length = 1400);

	for (uint32_t round = 0; round < scaled(10); round++) {
		uint32_t passed = 0;

		rig_load(rig, "limit any 1/min burst 50");
		rig_flood(rig, &packet, SOURCES, SOURCES);
		rig_wait(rig, HOUR);
		for (int tick = 0; tick < 30; tick++) {
			passed += rig_storm(rig, &packet, 2 * SOURCES, SOURCES);
			rig_wait(rig, PROBE_TICK_NS);
		}
		assert_int_equal(passed, 50 * SOURCES);
		assert_in_range(tabs_in_use(rig), SOURCES / 2, SOURCES);
		expect_rows(rig, 0, &packet, 51, 60 * cpu_count() - 50);
	}
}

static void a_later_drop_refunds_a_tab(struct rig *rig)
{
	static const char *const policies[] = {
	        "limit any 1/min burst 20\nlimit any udp 1/min burst 5",
	        "limit any udp 1/min burst 20\nlimit any 1/min burst 5",
	};
	const struct packet packet = PACKET(.from = ip(FIRST));

	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		rig_load(rig, "%s", policies[i]);
		earn_tabs(rig, &packet, SOURCES);
		earn_tabs(rig, &packet, SOURCES);
		assert_int_equal(trickle(rig, &packet, 80), 5 * SOURCES);
		expect_rows(rig, 0, &packet, 9, 0);
		expect_rows(rig, 1, &packet, 9, 75);
		assert_near(rig_source(rig, 0, ip(FIRST)).level.tokens[WEIR_PACKETS], 15, 0.01);
	}
}

static void a_total_holds_sources_with_tabs(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip(FIRST));

	rig_load(rig, "limit any 1/min burst 20 total 10/min burst %d", 3 * SOURCES);
	earn_tabs(rig, &packet, SOURCES);
	assert_int_equal(trickle(rig, &packet, 10), 3 * SOURCES);
	expect_rows(rig, 0, &packet, 5, 7);
	assert_near(rig_source(rig, 0, ip(FIRST)).level.tokens[WEIR_PACKETS], 17, 0.01);
}

static void a_tab_follows_each_change_of_its_rule(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip(FIRST), .length = 100);
	const struct prefix first = ip(FIRST);
	struct error error;

	rig_load(rig, "limit any 1/min burst 20");
	earn_tabs(rig, &packet, SOURCES);
	trickle(rig, &packet, 5);
	rig_apply(rig, "limit any 2/min burst 12");
	assert_int_equal(trickle(rig, &packet, 4), 4 * SOURCES);
	rig_apply(rig, "limit any 2/min burst 12 8bit burst 300b");
	assert_int_equal(trickle(rig, &packet, 5), 3 * SOURCES);
	rig_apply(rig, "limit any 2/min burst 12 ban 1d");
	assert_int_equal(trickle(rig, &packet, 6), 5 * SOURCES);
	rig_wait(rig, HOUR);
	assert_int_equal(trickle(rig, &packet, 1), 0);
	assert_int_equal(engine_unban(rig->loaded->engine, &first, false, &error), 1);
	rig_apply(rig, "limit any 2/min burst 12");
	assert_int_equal(trickle(rig, &packet, 15), 12 * SOURCES);
	expect_rows(rig, 0, &packet, 2 + 5 + 4 + 3 + 5 + 12, 2 + 1 + 1 + 3);
}

static void a_reclaimed_entry_frees_its_tab_and_a_spent_one_keeps_it(struct rig *rig)
{
	const struct packet packet = PACKET(.from = ip(FIRST));
	const struct packet forged = PACKET(.from = ip("32.0.0.0"));
	const struct packet later = PACKET(.from = ip("33.0.0.0"));
	uint32_t tabs;

	rig_load(rig, "attach sources 1000\nlimit any 1/min burst 10");
	earn_tabs(rig, &packet, SOURCES);
	tabs = tabs_in_use(rig);
	trickle(rig, &packet, 10);
	rig_wait(rig, 2 * MINUTE);
	rig_flood(rig, &forged, 5000, 5000);
	assert_int_equal(tabs_in_use(rig), tabs);
	assert_int_equal(trickle(rig, &packet, 5), 2 * SOURCES);

	rig_wait(rig, HOUR);
	rig_flood(rig, &later, 1000, 1000);
	assert_int_equal(tabs_in_use(rig), 0);
}

RIG_TESTS(RIG_TEST(tokens_and_counts_stay_exact, EVERYWHERE),
          RIG_TEST(cpus_that_race_to_lend_and_to_take_lose_nothing, EVERYWHERE),
          RIG_TEST(a_later_drop_refunds_a_tab, EVERYWHERE),
          RIG_TEST(a_total_holds_sources_with_tabs, EVERYWHERE),
          RIG_TEST(a_tab_follows_each_change_of_its_rule, EVERYWHERE),
          RIG_TEST(a_reclaimed_entry_frees_its_tab_and_a_spent_one_keeps_it, EVERYWHERE));
