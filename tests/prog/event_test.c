/* Events, and that a flood cannot flood them. */
#include "kernel/events.h"
#include "rig.h"

struct heard {
	uint32_t of_kind[EVENT_TABLE_FULL + 1];
	uint32_t count;
	struct event last;
};

static void hear(const struct event *event, void *context)
{
	struct heard *heard = context;

	heard->of_kind[event->kind]++;
	heard->count++;
	heard->last = *event;
}

static struct event_listener *listen_to(const struct rig *rig)
{
	struct event_listener *listener = NULL;
	struct error error;

	assert_done(events_listen(rig->loaded->engine, &listener, &error), error);
	return listener;
}

static struct heard drain(struct event_listener *listener)
{
	struct heard heard = {};
	struct error error;

	assert_done(events_drain(listener, hear, &heard, &error), error);
	return heard;
}

static void expect_one(const struct rig *rig, struct event_listener *listener, enum event_kind kind,
                       const char *address, uint32_t rule)
{
	struct heard heard = drain(listener);
	char text[PREFIX_TEXT_SIZE];

	assert_int_equal(heard.count, 1);
	assert_int_equal(heard.last.kind, kind);
	assert_string_equal(prefix_format(&heard.last.address, text), address);
	assert_int_equal(engine_rule_of_event(rig->loaded->engine, &heard.last), rule);
	assert_in_range(heard.last.unix_ns, rig->now_ns - PROBE_TICK_NS, rig->now_ns);
}

static void a_source_is_reported_when_it_starts_to_exceed(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("2001:db8::5"));

	rig_load(rig, "block 10.0.0.0/8\nlimit any 10pps burst 5");

	SCOPED(events_close) struct event_listener *listener = listen_to(rig);

	rig_send(rig, &packet, 5);
	assert_int_equal(drain(listener).count, 0);
	rig_storm(rig, &packet, 1000, 1);
	expect_one(rig, listener, EVENT_EXCEEDED, "2001:db8::/64", 1);
	for (int i = 0; i < 20; i++) {
		rig_wait(rig, 300 * MS);
		rig_send(rig, &packet, 100);
	}
	assert_int_equal(drain(listener).count, 0);
	rig_wait(rig, 3 * SECOND);
	rig_send(rig, &packet, 100);
	expect_one(rig, listener, EVENT_EXCEEDED, "2001:db8::/64", 1);
}

static void a_fast_flooder_is_reported_only_once(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.1"));

	rig_load(rig, "limit any 2000pps");

	SCOPED(events_close) struct event_listener *listener = listen_to(rig);

	rig_flood(rig, &packet, 1000, 1);
	expect_one(rig, listener, EVENT_EXCEEDED, "10.0.0.1", 0);
	for (int i = 0; i < 1500; i++) {
		rig_wait(rig, PROBE_TICK_NS);
		assert_int_equal(rig_flood(rig, &packet, 20, 1), 8);
	}
	/* A flow that has cooled finds out what its entry says. */
	rig_wait(rig, 50 * MS);
	rig_flood(rig, &packet, 1000, 1);
	assert_int_equal(drain(listener).count, 0);
}

static void a_ban_is_reported_once_and_across_a_change(struct rig *rig)
{
	struct packet early = PACKET(.from = ip("10.0.0.1"));
	struct packet late = PACKET(.from = ip("10.0.1.1"));

	rig_load(rig, "limit 10.0.0.0/8 per /24 1pps burst 1 ban 1h");
	rig_send(rig, &early, 2);

	SCOPED(events_close) struct event_listener *listener = listen_to(rig);

	rig_apply(rig, "allow 9.9.9.9\nlimit 10.0.0.0/8 per /24 2pps burst 1 ban 1h");
	assert_true(events_come_from(listener, rig->loaded->engine));
	rig_send(rig, &late, 100);
	expect_one(rig, listener, EVENT_BANNED, "10.0.1.0/24", 1);
	rig_wait(rig, MINUTE);
	rig_send(rig, &late, 100);
	assert_int_equal(drain(listener).count, 0);
	rig_load(rig, "block any");
	assert_false(events_come_from(listener, rig->loaded->engine));
}

static void a_full_table_is_reported_once_a_second(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("10.0.0.0"));

	rig_load(rig, "attach sources 16\nlimit any 1/day burst 1000");

	SCOPED(events_close) struct event_listener *listener = listen_to(rig);

	for (int i = 0; i < 5; i++) {
		rig_storm(rig, &packet, 500, 500);
		rig_wait(rig, 450 * MS);
	}
	assert_int_equal(drain(listener).of_kind[EVENT_TABLE_FULL], 2);
}

static void a_flood_of_events_is_rationed_and_the_rest_counted(struct rig *rig)
{
	const uint32_t sources = 20000;
	struct packet packet = PACKET(.from = ip("10.0.0.0"));

	rig_load(rig, "attach sources %u\nlimit any 1/day burst 1", sources);

	SCOPED(events_close) struct event_listener *listener = listen_to(rig);

	assert_int_equal(rig_flood(rig, &packet, 3 * sources, sources), sources);

	uint32_t heard = drain(listener).count;

	assert_in_range(heard, 1, sources / 4);
	assert_int_equal(heard + rig_interface(rig).lost_events, sources);
}

RIG_TESTS(RIG_TEST(a_fast_flooder_is_reported_only_once, EVERYWHERE),
          RIG_TEST(a_source_is_reported_when_it_starts_to_exceed, EVERYWHERE),
          RIG_TEST(a_ban_is_reported_once_and_across_a_change, EVERYWHERE),
          RIG_TEST(a_full_table_is_reported_once_a_second, EVERYWHERE),
          RIG_TEST(a_flood_of_events_is_rationed_and_the_rest_counted, EVERYWHERE));
