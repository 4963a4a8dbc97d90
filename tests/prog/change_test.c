/* What one engine hands on to the next. */
#include "rig.h"

static uint32_t send_from(struct rig *rig, const char *source, uint32_t count)
{
	struct packet packet = PACKET(.from = ip(source));

	return rig_send(rig, &packet, count);
}

static void a_kept_rule_keeps_its_tokens_and_counters(struct rig *rig)
{
	rig_load(rig, "limit 10.0.0.0/8 1/day burst 10\n"
	              "limit 11.0.0.0/8 total 1/day burst 10\n"
	              "block 12.0.0.0/8");
	assert_int_equal(send_from(rig, "10.0.0.1", 4), 4);
	assert_int_equal(send_from(rig, "11.0.0.1", 3), 3);
	assert_int_equal(send_from(rig, "12.0.0.1", 2), 0);
	rig_apply(rig, "block 12.0.0.0/8\n"
	               "allow 9.0.0.0/8\n"
	               "limit 11.0.0.0/8 total 1/day burst 10\n"
	               "limit 10.0.0.0/8 1/day burst 10 name renamed");
	assert_int_equal(send_from(rig, "10.0.0.1", 10), 6);
	assert_int_equal(send_from(rig, "11.0.0.2", 10), 7);
	assert_packets(rig_rule(rig, 0).tally, WEIR_DROPPED, 2);
	assert_packets(rig_rule(rig, 1).tally, WEIR_PASSED, 0);
	assert_packets(rig_rule(rig, 2).tally, WEIR_PASSED, 10);
	assert_packets(rig_rule(rig, 3).tally, WEIR_PASSED, 10);
	assert_packets(rig_source(rig, 3, ip("10.0.0.1")).tally, WEIR_PASSED, 10);
}

static void any_other_rule_starts_full(struct rig *rig)
{
	static const char *const matches[] = {"any", "any udp", "any udp per /24,/48", "any"};

	for (size_t i = 0; i < ARRAY_SIZE(matches); i++) {
		rig_apply(rig, "limit %s 1/day burst 5 total 1/day burst 7", matches[i]);
		assert_int_equal(send_from(rig, "10.0.0.1", 9), 5);
		assert_int_equal(send_from(rig, "10.0.1.1", 9), 2);
		assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 7);
		assert_packets(rig_rule(rig, 0).tally, WEIR_DROPPED, 11);
	}
}

struct change {
	const char *before;
	const char *after;
	uint64_t spent;
	uint64_t rest_after_ns;
	uint64_t then_passes; /* packets of 1,000 bytes, with a second's rest before the change */
};

static const struct change changes[] = {
        {"1/day burst 100", "1/day burst 20", 10, 0, 20},
        {"1/day burst 100", "1/day burst 1000", 95, 0, 5},
        {"10pps burst 100", "1000pps burst 100", 100, 0, 10},
        {"10pps burst 100", "1000pps burst 100", 100, 20 * MS, 30},
        {"1/day burst 100", "1000mpps burst 100", 100, 40, 40},
        {"1/day burst 100", "1000mpps burst 100", 100, DAY, 100},
        {"50pps burst 100", "1/day burst 100", 100, 2 * DAY + HOUR, 52},
        {"1000mpps burst 100", "1/day burst 30", 100, 0, 30},
        {"8bit burst 50000b", "400gbit burst 90000b", 50, 400, 20},
        {"80kbit burst 50000b", "8bit burst 50000b", 50, 2500 * SECOND, 12},
        {"10pps burst 20", "10pps burst 20 8bit burst 15000b", 18, 0, 12},
        {"10pps burst 20", "8bit burst 15000b", 20, 0, 15},
        {"1/day burst 90 80kbit burst 20000b", "80kbit burst 20000b", 20, 0, 10},
        {"10pps burst 50", "7/1h burst 50 stepped", 50, HOUR, 17},
        {"7/1d burst 50 stepped", "10pps burst 50", 47, SECOND, 13},
};

/* Each change is made to a source's own rate, and to a total. */
static void apply_changes(struct rig *rig, bool after)
{
	char text[4096];
	int used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		const char *rates = after ? changes[i].after : changes[i].before;

		used += sprintf(text + used, "limit 10.0.0.%zu %s\nlimit 10.0.1.%zu total %s\n", i,
		                rates, i, rates);
	}
	rig_apply(rig, "%s", text);
}

static struct packet packet_for_change(size_t index, bool total)
{
	return PACKET(.from = nth_source(ip(total ? "10.0.1.0" : "10.0.0.0"), index),
	              .length = 1000);
}

static int by_rest(const void *left, const void *right)
{
	uint64_t a = changes[*(const size_t *)left].rest_after_ns;
	uint64_t b = changes[*(const size_t *)right].rest_after_ns;

	return (a > b) - (a < b);
}

static void a_changed_rate_holds_at_once_with_the_tokens_kept(struct rig *rig)
{
	size_t order[ARRAY_SIZE(changes)];

	apply_changes(rig, false);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(changes); i++) {
		struct packet packet = packet_for_change(i / 2, i % 2);

		assert_int_equal(rig_send(rig, &packet, changes[i / 2].spent),
		                 changes[i / 2].spent);
		order[i / 2] = i / 2;
	}
	rig_wait(rig, SECOND);
	apply_changes(rig, true);

	uint64_t changed_at = rig->now_ns;

	qsort(order, ARRAY_SIZE(order), sizeof(*order), by_rest);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(changes); i++) {
		const struct change *change = &changes[order[i / 2]];
		struct packet packet = packet_for_change(order[i / 2], i % 2);

		rig_wait(rig, changed_at + change->rest_after_ns - rig->now_ns);

		uint32_t passed = rig_send(rig, &packet, 120);

		if (passed != change->then_passes)
			fail_msg("%s\"%s\" to \"%s\" passed %u, not %" PRIu64,
			         i % 2 ? "total " : "", change->before, change->after, passed,
			         change->then_passes);
	}
}

static void a_quiet_source_follows_several_changes(struct rig *rig)
{
	rig_load(rig, "limit any 1pps burst 100");
	assert_int_equal(send_from(rig, "10.0.0.1", 100), 100);
	assert_int_equal(send_from(rig, "10.0.0.2", 10), 10);
	rig_wait(rig, 2 * SECOND);
	rig_apply(rig, "limit any 10pps burst 50");
	rig_wait(rig, 3 * SECOND);
	rig_apply(rig, "limit any 1/day burst 100");
	rig_wait(rig, HOUR);
	assert_int_equal(send_from(rig, "10.0.0.1", 100), 32);
	assert_in_range(send_from(rig, "10.0.0.2", 200), 50, 100);
}

static void raising_and_lowering_the_burst_adds_no_tokens(struct rig *rig)
{
	rig_load(rig, "limit any 1/day burst 100");
	assert_int_equal(send_from(rig, "10.0.0.1", 95), 95);
	rig_apply(rig, "limit any 1/day burst 1000");
	rig_apply(rig, "limit any 1/day burst 100");
	assert_int_equal(send_from(rig, "10.0.0.1", 100), 5);
}

static void a_hot_flow_meets_the_new_policy_at_once(struct rig *rig)
{
	rig_load(rig, "limit any 1mpps");
	assert_int_equal(send_from(rig, "10.0.0.1", 200), 200);
	rig_apply(rig, "limit any 1mpps\nblock 10.0.0.1");
	assert_int_equal(send_from(rig, "10.0.0.1", 200), 0);
	rig_apply(rig, "limit any 1/day burst 10");
	assert_int_equal(send_from(rig, "10.0.0.1", 200), 10);
	assert_packets(rig_source(rig, 0, ip("10.0.0.1")).tally, WEIR_PASSED, 210);
	assert_packets(rig_rule(rig, 0).tally, WEIR_DROPPED, 190);
}

static void a_new_table_size_refills_buckets_and_keeps_counters(struct rig *rig)
{
	rig_load(rig, "attach sources 64\nlimit any 1/day burst 10");
	assert_int_equal(send_from(rig, "10.0.0.1", 100), 10);
	rig_apply(rig, "attach sources 1000\nlimit any 1/day burst 10");
	assert_int_equal(rig_interface(rig).table_size, 1000);
	assert_int_equal(rig_interface(rig).table_used, 0);
	assert_int_equal(send_from(rig, "10.0.0.1", 100), 10);
	assert_packets(rig_rule(rig, 0).tally, WEIR_DROPPED, 180);
}

static void a_ban_outlasts_a_change_of_rate(struct rig *rig)
{
	rig_load(rig, "limit any 10pps burst 2 ban 1min");
	assert_int_equal(send_from(rig, "10.0.0.1", 3), 2);
	rig_apply(rig, "limit any 1000pps burst 5 ban 1min");
	rig_wait(rig, 59 * SECOND);
	assert_int_equal(send_from(rig, "10.0.0.1", 1), 0);
	rig_wait(rig, 2 * SECOND);
	assert_int_equal(send_from(rig, "10.0.0.1", 5), 5);
}

static void an_engine_that_never_starts_changes_nothing(struct rig *rig)
{
	rig_load(rig, "limit any 1pps burst 10");
	assert_int_equal(send_from(rig, "10.0.0.1", 7), 7);

	struct loaded *abandoned = rig_prepare(rig, "limit any 1000pps burst 2\nblock 11.0.0.0/8");

	loaded_close(&abandoned);
	abandoned = rig_prepare(rig, "block 11.0.0.0/8");
	loaded_close(&abandoned);
	rig_wait(rig, SECOND);
	assert_int_equal(send_from(rig, "10.0.0.1", 10), 4);
	assert_packets(rig_rule(rig, 0).tally, WEIR_PASSED, 11);
	rig_apply(rig, "limit any 2pps burst 10");
	rig_wait(rig, SECOND);
	assert_int_equal(send_from(rig, "10.0.0.1", 10), 2);
}

/* As between the swap of one hook and that of the next, or after a command that was killed. */
static void old_and_new_programs_spend_the_same_tokens(struct rig *rig)
{
	struct packet packet = PACKET();
	uint32_t passed = 0;

	rig_load(rig, "limit any 1/day burst 100");
	assert_int_equal(rig_send(rig, &packet, 20), 20);

	SCOPED(loaded_close)
	struct loaded *old = rig_switch(rig, rig_prepare(rig, "limit any 1000pps burst 100"));

	for (int i = 0; i < 200; i++) {
		struct outcome outcome;

		assert_int_equal(loaded_run(old, &packet, &outcome, NULL), 0);
		rig_count(rig, &packet, 1, !outcome.dropped);
		passed += !outcome.dropped + rig_passes(rig, &packet);
	}
	assert_int_equal(passed, 80);
}

static void a_long_rest_at_a_high_rate_leaves_a_full_bucket(struct rig *rig)
{
	rig_load(rig, "limit any 1mpps burst 10");
	for (uint32_t day = 0; day < 8; day++) {
		struct packet packet = PACKET(.from = nth_source(ip("10.0.0.0"), day));

		assert_true(rig_passes(rig, &packet));
		rig_wait(rig, DAY);
	}
	rig_apply(rig, "limit any 1/min burst 10");
	for (uint32_t day = 0; day < 8; day++) {
		struct packet packet = PACKET(.from = nth_source(ip("10.0.0.0"), day));

		assert_int_equal(rig_send(rig, &packet, 11), 10);
	}
}

RIG_TESTS(RIG_TEST(a_kept_rule_keeps_its_tokens_and_counters, EVERYWHERE),
          RIG_TEST(any_other_rule_starts_full, EVERYWHERE),
          RIG_TEST(a_changed_rate_holds_at_once_with_the_tokens_kept, EVERYWHERE),
          RIG_TEST(a_quiet_source_follows_several_changes, EVERYWHERE),
          RIG_TEST(raising_and_lowering_the_burst_adds_no_tokens, EVERYWHERE),
          RIG_TEST(a_hot_flow_meets_the_new_policy_at_once, EVERYWHERE),
          RIG_TEST(a_new_table_size_refills_buckets_and_keeps_counters, EVERYWHERE),
          RIG_TEST(a_ban_outlasts_a_change_of_rate, EVERYWHERE),
          RIG_TEST(an_engine_that_never_starts_changes_nothing, EVERYWHERE),
          RIG_TEST(old_and_new_programs_spend_the_same_tokens, EVERYWHERE),
          RIG_TEST(a_long_rest_at_a_high_rate_leaves_a_full_bucket, EVERYWHERE));
