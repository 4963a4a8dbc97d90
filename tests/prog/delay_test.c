/* The departure times that `delay` gives. Whether a qdisc honours them is for tests/net. */
#include "rig.h"

#define ECT_0 2
#define CE 3
#define MARGIN_NS 1000

static uint64_t wait_of(const struct rig *rig, struct outcome outcome)
{
	bool waits = outcome.departure_ns > rig->now_ns;

	assert_false(outcome.dropped);
	if (waits)
		assert_int_equal(outcome.diverted, rig->options.placement != IN_TC_EGRESS);
	return waits ? outcome.departure_ns - rig->now_ns : 0;
}

static void expect_wait(struct rig *rig, const struct packet *packet, uint64_t wait_ns)
{
	assert_near(wait_of(rig, rig_run(rig, packet, NULL)), wait_ns, MARGIN_NS);
}

static void packets_leave_evenly_up_to_the_bound(struct rig *rig)
{
	struct packet packet = PACKET();

	rig_load(rig, "limit any 10pps delay 2s");
	for (uint64_t i = 0; i <= 20; i++)
		expect_wait(rig, &packet, i * 100 * MS);
	assert_int_equal(rig_send(rig, &packet, 200), 0);

	/* Those that were dropped were not charged. */
	rig_wait(rig, 150 * MS);
	expect_wait(rig, &packet, 1950 * MS);
	assert_false(rig_passes(rig, &packet));
	assert_packets(rig_tally(rig), WEIR_PASSED, 1);
	assert_packets(rig_tally(rig), WEIR_DELAYED, 21);
	assert_packets(rig_source(rig, 0, ip("192.0.2.1")).tally, WEIR_DELAYED, 21);
}

static void a_burst_leaves_at_once(struct rig *rig)
{
	struct packet packet = PACKET(.from = ip("2001:db8::1"));

	rig_load(rig, "limit any 100pps burst 5 delay");
	for (uint64_t i = 1; i <= 10; i++)
		expect_wait(rig, &packet, i > 5 ? (i - 5) * 10 * MS : 0);
	assert_false(rig_passes(rig, &packet));
}

static void bytes_leave_at_the_bit_rate(struct rig *rig)
{
	uint64_t seed = rig_seed(rig);
	uint64_t free_at = 0;

	rig_load(rig, "limit any 8mbit delay 10s");
	for (int i = 0; i < 1000; i++) {
		struct packet packet = PACKET(.length = random_between(&seed, 64, 1514));

		rig_wait(rig, random_below(&seed, 1500000));
		if (free_at < rig->now_ns)
			free_at = rig->now_ns;
		expect_wait(rig, &packet, free_at - rig->now_ns);
		free_at += packet.length * 1000;
	}
}

static void a_long_queue_sets_ce_before_it_drops(struct rig *rig)
{
	rig_load(rig, "limit any 100pps delay 105ms");
	for (uint32_t i = 0; i < 4; i++) {
		uint8_t tos = 0xb8 | (i / 2 ? ECT_0 : 0);
		struct packet packet =
		        PACKET(.from = nth_source(ip(i % 2 ? "2001:db8::" : "10.0.0.0"), i),
		               .tos = tos);

		for (int sent = 0; sent <= 10; sent++) {
			struct packet after;

			assert_false(rig_run(rig, &packet, &after).dropped);
			assert_int_equal(packet_tos(&after), sent > 5 && i / 2 ? tos | CE : tos);
		}
		assert_false(rig_passes(rig, &packet));
	}
}

static void a_total_spaces_all_of_its_sources(struct rig *rig)
{
	rig_load(rig, "limit 10.0.0.0/8 10pps total 100pps delay 1s");
	for (uint32_t i = 0; i < 50; i++) {
		struct packet packet = PACKET(.from = nth_source(ip("10.0.0.0"), i));

		expect_wait(rig, &packet, i * 10 * MS);
	}

	struct packet unlimited = PACKET(.from = ip("11.0.0.0"));

	assert_int_equal(rig_run(rig, &unlimited, NULL).departure_ns, 0);
}

static void the_longest_wait_decides(struct rig *rig)
{
	struct packet packet = PACKET(.length = 1000);

	rig_load(rig, "limit any 100pps 160kbit delay 1s\n"
	              "limit any udp 50pps delay 1s");
	for (uint64_t i = 0; i < 10; i++)
		expect_wait(rig, &packet, i * 50 * MS);
}

static void a_packet_that_waits_too_long_costs_no_other_bucket(struct rig *rig)
{
	struct packet shaped = PACKET(.dport = 5);
	struct packet other = PACKET(.dport = 6);

	rig_load(rig, "limit any 1/day burst 50\n"
	              "limit any dport 5 10pps delay 950ms");
	assert_int_equal(rig_send(rig, &shaped, 30), 10);
	assert_int_equal(rig_send(rig, &other, 100), 40);
}

#define EACH_CPU 500

struct queue {
	struct rig *rig;
	uint32_t taken[MAX_CPUS * EACH_CPU + 1]; /* by millisecond; the last is for all others */
};

static void join_queue(unsigned int cpu, void *context)
{
	struct queue *queue = context;
	struct packet packet = PACKET();

	(void)cpu;
	for (int i = 0; i < EACH_CPU; i++) {
		struct outcome outcome;
		int failure = loaded_run(queue->rig->loaded, &packet, &outcome, NULL);
		uint64_t departure = outcome.departure_ns ?: queue->rig->now_ns;
		uint64_t place = (departure - queue->rig->now_ns + MARGIN_NS) / MS;

		if (failure || outcome.dropped || place >= ARRAY_SIZE(queue->taken))
			place = ARRAY_SIZE(queue->taken) - 1;
		__atomic_add_fetch(&queue->taken[place], 1, __ATOMIC_RELAXED);
	}
	rig_count(queue->rig, &packet, EACH_CPU, EACH_CPU);
}

static void no_two_cpus_get_the_same_departure(struct rig *rig)
{
	struct queue queue = {.rig = rig};

	rig_load(rig, "limit any 1000pps delay 10s");
	on_every_cpu(join_queue, &queue);
	for (uint32_t i = 0; i < EACH_CPU * cpu_count(); i++)
		assert_int_equal(queue.taken[i], 1);
}

RIG_TESTS(RIG_TEST(packets_leave_evenly_up_to_the_bound, WITH_TC),
          RIG_TEST(a_burst_leaves_at_once, WITH_TC), RIG_TEST(bytes_leave_at_the_bit_rate, WITH_TC),
          RIG_TEST(a_long_queue_sets_ce_before_it_drops, WITH_TC),
          RIG_TEST(a_total_spaces_all_of_its_sources, WITH_TC),
          RIG_TEST(the_longest_wait_decides, WITH_TC),
          RIG_TEST(a_packet_that_waits_too_long_costs_no_other_bucket, WITH_TC),
          RIG_TEST(no_two_cpus_get_the_same_departure, WITH_TC));
