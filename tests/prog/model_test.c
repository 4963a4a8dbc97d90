/*
 * Random rates and traffic against exact buckets.
 *
 * One set of buckets follows the program: it is charged for what the program passes, and each
 * verdict must be one that it can account for. Another runs free, to compare the sums.
 */
#include "exact.h"
#include "rig.h"

#define SOURCES 3
#define MAX_CASES 6
#define UNCROWDED_TICK 60 /* packets for which the program still reads the clock each time */

/* A packet meets its source's bucket of each unit, then the total's, then a second rule's. */
enum {
	OWN = 0,
	TOTAL = OWN + WEIR_UNITS,
	SECOND_RULE = TOTAL + WEIR_UNITS,
	BUCKETS,
};

struct buckets {
	struct exact_bucket of[SOURCES][BUCKETS]; /* totals are those of source 0 */
};

struct scenario {
	uint64_t gap_ns; /* between packets at about the rate */
	uint32_t length;
	struct prefix network;
	bool busy; /* fast enough for leases and a lagging clock; otherwise verdicts are exact */
	bool lengths_vary;
	struct buckets following;
	struct buckets free;
	uint64_t passed;
	uint64_t passed_freely;
};

static struct exact_bucket *bucket_of(struct buckets *buckets, uint32_t source, int kind)
{
	return &buckets->of[kind >= TOTAL && kind < SECOND_RULE ? 0 : source][kind];
}

static struct exact_bucket random_bucket(uint64_t *seed, const struct scenario *scenario,
                                         enum weir_unit unit)
{
	uint64_t gap_ns = scenario->gap_ns * random_between(seed, 70, 140) / 100 + 1;
	uint64_t burst = scenario->busy ? 300 * MS / gap_ns : random_magnitude(seed, 200);
	struct exact_bucket bucket = {.unit = unit, .period_ms = 1000};

	if (unit == WEIR_BYTES) {
		bucket.amount = 8 * SECOND * scenario->length / gap_ns + 8;
		bucket.burst = burst * scenario->length * random_between(seed, 80, 120) / 100;
		return bucket;
	}
	bucket.period_ms = gap_ns * random_magnitude(seed, 20) / MS + random_between(seed, 1, 20);
	bucket.amount = bucket.period_ms * MS / gap_ns ?: 1;
	bucket.stepped = one_in(seed, 4);
	bucket.burst = burst + (bucket.stepped ? bucket.amount : 0);
	return bucket;
}

static void invent(uint64_t *seed, struct scenario *scenario, uint32_t index, bool plain)
{
	*scenario = (struct scenario){
	        .busy = one_in(seed, 3),
	        .network = nth_source(ip(one_in(seed, 2) ? "10.0.0.0" : "2001:db8::"), index << 8),
	        .length = random_between(seed, 100, 3000),
	        .lengths_vary = one_in(seed, 2),
	};
	scenario->gap_ns = scenario->busy ? SECOND / random_between(seed, 2000, 20000)
	                                  : 60 + random_magnitude(seed, DAY);

	int first = one_in(seed, 2) ? OWN + WEIR_PACKETS : OWN + WEIR_BYTES;

	for (int kind = 0; kind < BUCKETS; kind++) {
		if (kind != first && (plain || !one_in(seed, 3)))
			continue;

		struct exact_bucket bucket = random_bucket(seed, scenario, kind % WEIR_UNITS);

		for (uint32_t source = 0; source < SOURCES; source++)
			scenario->following.of[source][kind] = bucket;
	}
	scenario->free = scenario->following;
}

static void print_rules(const struct scenario *scenario, FILE *out)
{
	const struct exact_bucket *buckets = scenario->following.of[0];
	struct prefix network =
	        prefix_resize(&scenario->network, scenario->network.family == WEIR_IPV4 ? 24 : 56);
	char who[PREFIX_TEXT_SIZE];

	fprintf(out, "limit %s", prefix_format(&network, who));
	for (int kind = OWN; kind < SECOND_RULE; kind++) {
		if (kind == TOTAL && (buckets[TOTAL].amount || buckets[TOTAL + 1].amount))
			fputs(" total", out);
		exact_print(&buckets[kind], out);
	}
	if (buckets[SECOND_RULE].amount) {
		fprintf(out, "\nlimit %s udp", who);
		exact_print(&buckets[SECOND_RULE], out);
	}
	fputc('\n', out);
}

/* How far below empty a passed packet may take a bucket: a lagging clock, and a lease. */
static exact_tokens overdraft(const struct scenario *scenario, const struct exact_bucket *bucket)
{
	uint64_t step_ns = bucket->stepped ? bucket->period_ms * MS : 0;

	return scenario->busy ? (exact_tokens)(2 * PROBE_TICK_NS + step_ns) * bucket->amount : 0;
}

/* How much a bucket may have to spare, and yet be the reason for a drop. */
static exact_tokens reserve(const struct scenario *scenario, const struct exact_bucket *bucket,
                            int kind)
{
	uint64_t now = bucket->updated_ns;
	exact_tokens rounding = exact_cost(bucket, 1) / 100;

	if (scenario->busy)
		return exact_capacity(bucket) / 100 +
		       exact_refill(bucket, now - 2 * PROBE_TICK_NS, now);
	if (kind >= TOTAL && kind < SECOND_RULE)
		return rounding + exact_refill(bucket, now - MS, now);
	return rounding;
}

static const char *judge(struct scenario *scenario, uint32_t source, uint32_t length, uint64_t now,
                         bool passed)
{
	bool explained = passed;

	for (int kind = 0; kind < BUCKETS; kind++) {
		struct exact_bucket *bucket = bucket_of(&scenario->following, source, kind);

		if (!bucket->amount)
			continue;
		exact_advance(bucket, now);

		exact_tokens spare = exact_spare(bucket, length);

		if (passed && spare < -overdraft(scenario, bucket) - exact_cost(bucket, 1) / 100)
			return "passed past the limit";
		if (passed)
			bucket->missing += exact_cost(bucket, length);
		explained |= spare < reserve(scenario, bucket, kind);
	}
	return explained ? NULL : "was dropped within the limit";
}

static bool passes_freely(struct buckets *buckets, uint32_t source, uint32_t length, uint64_t now)
{
	bool passes = true;

	for (int kind = 0; kind < BUCKETS; kind++) {
		struct exact_bucket *bucket = bucket_of(buckets, source, kind);

		exact_advance(bucket, now);
		passes &= !bucket->amount || exact_spare(bucket, length) >= 0;
	}
	for (int kind = 0; passes && kind < BUCKETS; kind++) {
		struct exact_bucket *bucket = bucket_of(buckets, source, kind);

		bucket->missing += exact_cost(bucket, length);
	}
	return passes;
}

static void report(const struct scenario *scenario, const char *fault, uint32_t length)
{
	print_rules(scenario, stderr);
	fail_msg("with %" PRIu64 " passed (exactly: %" PRIu64 ") in %s traffic, %u bytes %s",
	         scenario->passed, scenario->passed_freely, scenario->busy ? "busy" : "calm",
	         length, fault);
}

static void offer(struct rig *rig, struct scenario *scenario, uint32_t source,
                  const struct packet *packet)
{
	bool passed = rig_passes(rig, packet);
	const char *fault = judge(scenario, source, packet->length, rig->now_ns, passed);

	if (fault)
		report(scenario, fault, packet->length);
	scenario->passed += passed;
	scenario->passed_freely +=
	        passes_freely(&scenario->free, source, packet->length, rig->now_ns);
}

static void avoid_crowding(struct rig *rig)
{
	static uint64_t tick;
	static uint32_t packets;

	if (rig->now_ns / PROBE_TICK_NS == tick && packets == UNCROWDED_TICK)
		rig_wait(rig, PROBE_TICK_NS - rig->now_ns % PROBE_TICK_NS);
	packets = rig->now_ns / PROBE_TICK_NS == tick ? packets + 1 : 1;
	tick = rig->now_ns / PROBE_TICK_NS;
}

/* A run of packets from one source on one CPU, at a steady multiple of the rate. */
static uint32_t send_train(struct rig *rig, uint64_t *seed, struct scenario *scenario)
{
	static const uint32_t percent_of_gap[] = {0, 0, 5, 30, 90, 100, 120};
	uint32_t source = one_in(seed, 2) ? 0 : random_below(seed, SOURCES);
	uint32_t count = random_magnitude(seed, scenario->busy ? 4000 : 200);
	uint64_t gap_ns = scenario->gap_ns * RANDOM_OF(seed, percent_of_gap) / 100;
	struct packet packet =
	        PACKET(.from = nth_source(scenario->network, source), .length = scenario->length);

	move_to_cpu(random_below(seed, MAX_CPUS));
	for (uint32_t i = 0; i < count; i++) {
		if (scenario->lengths_vary)
			packet_finish(&packet, random_between(seed, 64, scenario->length));
		rig_wait(rig, random_below(seed, 2 * gap_ns + 1));
		if (!scenario->busy)
			avoid_crowding(rig);
		offer(rig, scenario, source, &packet);
	}
	return count;
}

static void play(struct rig *rig, uint64_t *seed, struct scenario *scenario)
{
	for (uint32_t sent = 0; sent < (scenario->busy ? 15000 : 600);) {
		sent += send_train(rig, seed, scenario);
		if (one_in(seed, 4))
			rig_wait(rig, random_magnitude(seed, 100 * scenario->gap_ns));
		if (one_in(seed, 20))
			rig_wait(rig, random_magnitude(seed, YEAR));
	}
	if (!scenario->lengths_vary && scenario->passed * 100 < scenario->passed_freely * 99)
		report(scenario, "each, got less than 99%", scenario->length);
}

static void try_policy(struct rig *rig, uint64_t *seed)
{
	static struct scenario scenarios[MAX_CASES];
	uint32_t count = random_between(seed, 1, MAX_CASES);
	bool plain = one_in(seed, 3);
	SCOPED_MEMORY char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (uint32_t i = 0; i < count; i++) {
		invent(seed, &scenarios[i], i, plain);
		print_rules(&scenarios[i], out);
	}
	fclose(out);
	rig_unload(rig);
	rig->now_ns = SECOND + (one_in(seed, 2) ? random_below(seed, 10 * YEAR)
	                                        : random_magnitude(seed, 70 * YEAR));
	rig_load(rig, "%s", text);
	for (uint32_t i = 0; i < count; i++)
		play(rig, seed, &scenarios[i]);
}

static void the_program_agrees_with_exact_buckets(struct rig *rig)
{
	uint64_t seed = rig_seed(rig);

	for (uint32_t i = 0; i < scaled(8); i++)
		try_policy(rig, &seed);
}

RIG_TESTS(RIG_TEST(the_program_agrees_with_exact_buckets, EVERYWHERE));
