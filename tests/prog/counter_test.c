/* The counters of rules and sources. The rig checks the interface's after every test. */
#include <string.h>

#include "rig.h"

#define RULES 300 /* past those that count on each CPU */
#define SOURCES_EACH 4

struct ledger {
	struct rig *rig;
	struct weir_tally sources[RULES][SOURCES_EACH];
	uint32_t rows;
};

static struct prefix source_of(uint32_t rule, uint32_t source)
{
	return nth_source(ip("10.0.0.0"), rule << 8 | source);
}

/* Every third rule's sources soon exceed it; the rest have room for leases. */
static void apply_rules(struct rig *rig, uint32_t count, uint32_t round)
{
	SCOPED_MEMORY char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (uint32_t i = 0; i < count; i++)
		fprintf(out, "limit 10.%u.%u.0/24 %u%s\n", i >> 8, i & 255, 100 + round,
		        i % 3 ? "kpps" : "/min");
	fclose(out);
	rig_apply(rig, "%s", text);
}

static void send_and_note(struct ledger *ledger, uint64_t *seed, uint32_t rules)
{
	uint32_t rule = random_below(seed, rules);
	uint32_t source = random_below(seed, SOURCES_EACH);
	struct packet packet =
	        PACKET(.from = source_of(rule, source), .length = random_between(seed, 60, 1514));

	for (uint64_t left = random_magnitude(seed, 60); left; left--) {
		bool passed = rig_passes(ledger->rig, &packet);
		struct weir_count *count =
		        &ledger->sources[rule][source].of[passed ? WEIR_PASSED : WEIR_DROPPED];

		count->packets++;
		count->bytes += packet.length;
	}
}

static void check_row(const struct source_reading *row, void *context)
{
	struct ledger *ledger = context;
	uint32_t source = row->address.address[3] % SOURCES_EACH;
	struct prefix expected = source_of(row->rule, source);

	assert_memory_equal(&row->address, &expected, sizeof(expected));
	assert_memory_equal(&row->tally, &ledger->sources[row->rule][source], sizeof(row->tally));
	ledger->rows++;
}

static void check_ledger(struct ledger *ledger, uint32_t rules)
{
	struct error error;
	uint32_t rows = 0;

	for (uint32_t rule = 0; rule < rules; rule++) {
		struct weir_tally tally = rig_rule(ledger->rig, rule).tally;
		struct weir_tally sum = {};

		for (uint32_t i = 0; i < SOURCES_EACH * WEIR_VERDICTS; i++) {
			int verdict = (int)(i % WEIR_VERDICTS);
			struct weir_count count =
			        ledger->sources[rule][i / WEIR_VERDICTS].of[verdict];

			sum.of[verdict].packets += count.packets;
			sum.of[verdict].bytes += count.bytes;
			rows += verdict == WEIR_PASSED && count.packets;
		}
		assert_memory_equal(&tally, &sum, sizeof(sum));
	}
	ledger->rows = 0;
	assert_done(engine_read_sources(ledger->rig->loaded->engine, check_row, ledger, &error),
	            error);
	assert_int_equal(ledger->rows, rows);
}

static void rules_and_sources_count_exactly_as_the_policy_grows_and_shrinks(struct rig *rig)
{
	static const uint32_t sizes[] = {100, RULES, 20, RULES};
	SCOPED_MEMORY struct ledger *ledger = calloc(1, sizeof(*ledger));
	uint64_t seed = rig_seed(rig);

	assert_non_null(ledger);
	ledger->rig = rig;
	for (uint32_t round = 0; round < ARRAY_SIZE(sizes); round++) {
		uint32_t rules = sizes[round];

		apply_rules(rig, rules, round);
		memset(ledger->sources + rules, 0, (RULES - rules) * sizeof(*ledger->sources));
		for (uint32_t i = 0; i < scaled(2000); i++) {
			if (one_in(&seed, 20))
				move_to_cpu(random_below(&seed, MAX_CPUS));
			rig_wait(rig, random_magnitude(&seed, MS));
			send_and_note(ledger, &seed, one_in(&seed, 2) ? rules : 5);
		}
		check_ledger(ledger, rules);
	}
}

static void every_cpu_at_once_loses_no_count(struct rig *rig)
{
	const uint32_t each = scaled(20000);

	rig->options.engine.set_clock = false;
	apply_rules(rig, RULES, 0);
	for (uint32_t rule = 0; rule < RULES; rule += RULES / 3 - 2) {
		struct packet packet = PACKET(.from = source_of(rule, 0));
		uint64_t sent = (uint64_t)each * SOURCES_EACH * cpu_count();
		uint64_t passed = rig_storm(rig, &packet, each * SOURCES_EACH, SOURCES_EACH);
		uint64_t in_rows = 0;

		assert_packets(rig_rule(rig, rule).tally, WEIR_PASSED, passed);
		assert_packets(rig_rule(rig, rule).tally, WEIR_DROPPED, sent - passed);
		for (uint32_t source = 0; source < SOURCES_EACH; source++) {
			struct weir_tally row =
			        rig_source(rig, rule, source_of(rule, source)).tally;

			assert_packets(row, WEIR_DROPPED,
			               sent / SOURCES_EACH - row.of[WEIR_PASSED].packets);
			in_rows += row.of[WEIR_PASSED].packets;
		}
		assert_int_equal(in_rows, passed);
	}
}

static void a_packet_that_one_rule_drops_never_came_to_the_others(struct rig *rig)
{
	struct packet packet = PACKET();

	rig_load(rig, "limit any 1/day burst 50\n"
	              "limit any udp 10pps delay 950ms");
	assert_int_equal(rig_send(rig, &packet, 30), 10);
	assert_packets(rig_rule(rig, 1).tally, WEIR_DROPPED, 20);
	assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 10);
	assert_packets(rig_source(rig, 0, ip("192.0.2.1")).tally, WEIR_PASSED, 10);
}

/* Both hooks have a program while ingress moves from one to the other. */
static void a_hot_flow_counts_once_when_ingress_changes_hooks(struct rig *rig)
{
	struct packet packet = PACKET();
	struct error error;

	rig_load(rig, "limit any 1mpps");
	rig->loaded->tc_fd =
	        engine_load(rig->loaded->engine, (struct weir_role){.hook = WEIR_TC}, &error);
	assert_done(rig->loaded->tc_fd, error);
	for (int i = 0; i < 3; i++) {
		engine_select_ingress(rig->loaded->engine, i % 2 ? WEIR_TC : WEIR_XDP);
		assert_int_equal(rig_send(rig, &packet, 100), 100);
	}
}

RIG_TESTS(RIG_TEST(rules_and_sources_count_exactly_as_the_policy_grows_and_shrinks, EVERYWHERE),
          RIG_TEST(every_cpu_at_once_loses_no_count, EVERYWHERE),
          RIG_TEST(a_packet_that_one_rule_drops_never_came_to_the_others, WITH_TC),
          RIG_TEST(a_hot_flow_counts_once_when_ingress_changes_hooks, XDP_ALONE));
