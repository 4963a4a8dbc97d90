/* Random policies and packets against naive.c. */
#include <string.h>

#include "naive.h"
#include "rig.h"

#define SCOPES 5
#define LANDMARKS 4
#define FLOWS 300

struct world {
	uint64_t seed;
	bool can_mark;
	/* Prefixes and packets keep near these, or they would never meet. */
	struct prefix landmarks[WEIR_FAMILIES][LANDMARKS];
	struct naive_scope scopes[SCOPES];
	uint32_t scope_count;
	struct naive_policy policy;
	struct flow flows[FLOWS];
	uint64_t verdicts[WEIR_VERDICTS];
};

static const uint16_t ports[] = {1, 52, 53, 54, 255, 256, 27015, 65534, 65535};

static void flip_bit(uint64_t *seed, struct prefix *address)
{
	uint32_t bit = family_bits(address->family) - random_magnitude(seed, address->length);

	address->address[bit / 8] ^= 0x80 >> bit % 8;
}

static void place_landmarks(struct world *world, enum weir_family family)
{
	uint64_t *seed = &world->seed;
	struct prefix *landmarks = world->landmarks[family];

	for (int i = 0; i < LANDMARKS; i++) {
		uint64_t style = random_below(seed, 8);

		landmarks[i] = (struct prefix){.family = family, .length = family_bits(family)};
		for (int byte = 0; style && byte < landmarks[i].length / 8; byte++)
			landmarks[i].address[byte] = style == 1 ? 0xff : random_next(seed);
		if (i && style > 4) {
			landmarks[i] = landmarks[i - 1];
			flip_bit(seed, &landmarks[i]);
		}
	}
}

static struct prefix random_address(struct world *world, enum weir_family family)
{
	struct prefix address = RANDOM_OF(&world->seed, world->landmarks[family]);

	while (one_in(&world->seed, 2))
		flip_bit(&world->seed, &address);
	return address;
}

static struct prefix random_prefix(struct world *world, enum weir_family family, uint8_t shortest,
                                   uint8_t longest)
{
	struct prefix address = random_address(world, family);
	uint64_t end = one_in(&world->seed, 2) ? shortest : longest;

	return prefix_resize(&address, one_in(&world->seed, 3)
	                                       ? end
	                                       : random_between(&world->seed, shortest, longest));
}

static void invent_scope(struct world *world, struct naive_scope *scope)
{
	static const uint8_t protocols[] = {
	        0, 0, 0, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP, IPPROTO_GRE};
	uint64_t *seed = &world->seed;

	memset(scope, 0, sizeof(*scope));
	scope->side = one_in(seed, 3) ? WEIR_TO : WEIR_FROM;
	scope->protocol = RANDOM_OF(seed, protocols);
	scope->syn = scope->protocol == IPPROTO_TCP && one_in(seed, 2);
	if (one_in(seed, 5)) {
		enum weir_family family = one_in(seed, 2);

		scope->filter = random_prefix(world, family, 1, family_bits(family));
	} else if (one_in(seed, 4)) {
		scope->per[WEIR_IPV4] = random_between(seed, 8, 31);
		scope->per[WEIR_IPV6] = random_between(seed, 65, 128) - 32 * one_in(seed, 2);
		scope->per[WEIR_IPV6] -= scope->per[WEIR_IPV6] == 64;
	}
	for (int side = 0; side < WEIR_SIDES; side++) {
		uint64_t first = random_below(seed, ARRAY_SIZE(ports));

		if (scope->protocol == IPPROTO_ICMP || scope->protocol == IPPROTO_GRE ||
		    !one_in(seed, 4))
			continue;
		scope->first_port[side] = ports[first];
		scope->last_port[side] = ports[random_between(seed, first, ARRAY_SIZE(ports) - 1)];
	}
}

static void invent_scopes(struct world *world)
{
	for (uint64_t tries = random_between(&world->seed, 1, SCOPES); tries; tries--) {
		struct naive_scope *scope = &world->scopes[world->scope_count];
		bool is_new = true;

		invent_scope(world, scope);
		for (uint32_t i = 0; i < world->scope_count; i++)
			// NOLINTNEXTLINE: its padding was zeroed
			is_new &= memcmp(scope, &world->scopes[i], sizeof(*scope)) != 0;
		world->scope_count += is_new;
	}
}

static void invent_who(struct world *world, struct naive_rule *rule)
{
	const struct naive_scope *scope = rule->scope;
	uint64_t *seed = &world->seed;

	rule->who_count = scope->per[WEIR_IPV4] ? 2 : random_between(seed, 1, NAIVE_PREFIXES);
	for (uint32_t i = 0; i < rule->who_count; i++) {
		enum weir_family family = scope->per[WEIR_IPV4] ? i : one_in(seed, 2);

		if (scope->filter.length)
			family = scope->filter.family;
		rule->who[i] = random_prefix(world, family, rule->verb == WEIR_LIMIT ? 0 : 7,
		                             scope->per[family] ?: family_bits(family));
	}
}

static void invent_limit(struct world *world, struct naive_rule *rule)
{
	static const enum weir_action actions[] = {WEIR_DROP, WEIR_DROP,    WEIR_DROP, WEIR_BAN,
	                                           WEIR_DSCP, WEIR_MONITOR, WEIR_MARK};
	uint64_t *seed = &world->seed;

	rule->action = actions[random_below(seed, ARRAY_SIZE(actions) - !world->can_mark)];
	rule->mark = 1U << world->policy.count;
	rule->total_burst = one_in(seed, 3) ? 20 * random_magnitude(seed, 100) : 0;
	if (!rule->total_burst || rule->action == WEIR_BAN || rule->scope->per[WEIR_IPV4] ||
	    one_in(seed, 2))
		rule->burst = random_magnitude(seed, 300);
}

/* weir refuses the same prefix in two such rules, and too many nested totals. */
static bool fits(const struct naive_policy *policy, const struct naive_rule *rule)
{
	uint32_t totals = 0;

	for (const struct naive_rule *other = policy->rules; other < rule; other++) {
		if (other->scope != rule->scope &&
		    (other->verb == WEIR_LIMIT || rule->verb == WEIR_LIMIT))
			continue;
		totals += other->total_burst > 0;
		for (uint32_t i = 0; i < rule->who_count * other->who_count; i++)
			if (memcmp(&rule->who[i % rule->who_count],
			           &other->who[i / rule->who_count], sizeof(struct prefix)) == 0)
				return false;
	}
	return !rule->total_burst || totals < WEIR_MAX_TOTALS;
}

static void invent_rules(struct world *world)
{
	uint64_t *seed = &world->seed;

	for (uint64_t tries = random_between(seed, 1, NAIVE_RULES); tries; tries--) {
		struct naive_rule *rule = &world->policy.rules[world->policy.count];

		memset(rule, 0, sizeof(*rule));
		rule->verb = one_in(seed, 4) ? random_below(seed, WEIR_LIMIT) : WEIR_LIMIT;
		rule->scope = &world->scopes[random_below(seed, world->scope_count)];
		invent_who(world, rule);
		if (rule->verb == WEIR_LIMIT)
			invent_limit(world, rule);
		world->policy.count += fits(&world->policy, rule);
	}
}

static struct flow random_flow(struct world *world)
{
	static const uint8_t protocols[] = {IPPROTO_TCP,    IPPROTO_TCP, IPPROTO_UDP, IPPROTO_UDP,
	                                    IPPROTO_ICMPV6, IPPROTO_GRE, IPPROTO_ICMP};
	static const uint8_t flags[] = {TH_SYN, TH_SYN | TH_ACK, TH_ACK};
	uint64_t *seed = &world->seed;
	enum weir_family family = one_in(seed, 2);

	return (struct flow){
	        .from = random_address(world, family),
	        .to = random_address(world, family),
	        .protocol = RANDOM_OF(seed, protocols),
	        .sport = RANDOM_OF(seed, ports),
	        .dport = RANDOM_OF(seed, ports),
	        .flags = RANDOM_OF(seed, flags),
	};
}

static void load(struct rig *rig, const struct world *world)
{
	SCOPED_MEMORY char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	naive_print(&world->policy, out);
	fclose(out);
	rig_load(rig, "attach sources %d\n%s", 2 * NAIVE_RULES * FLOWS, text);
}

static void send_train(struct rig *rig, struct world *world, const struct flow *flow)
{
	struct packet packet = packet_of(*flow);
	char texts[WEIR_SIDES][PREFIX_TEXT_SIZE];

	for (uint64_t left = random_magnitude(&world->seed, 40); left; left--) {
		struct naive_outcome expected = naive_decide(&world->policy, flow);
		struct packet after;
		struct outcome outcome = rig_run(rig, &packet, &after);
		bool dropped = expected.verdict == WEIR_DROPPED;

		world->verdicts[expected.verdict]++;
		if (outcome.dropped == dropped &&
		    (dropped || (outcome.mark == expected.mark &&
		                 packet_tos(&after) == (expected.sets_dscp ? NAIVE_DSCP << 2 : 0))))
			continue;
		naive_print(&world->policy, stderr);
		fail_msg("%s.%u > %s.%u protocol %u flags %#x should have had verdict %d, mark %u",
		         prefix_format(&flow->from, texts[0]), flow->sport,
		         prefix_format(&flow->to, texts[1]), flow->dport, flow->protocol,
		         flow->flags, expected.verdict, expected.mark);
	}
}

static void check_counters(const struct rig *rig, const struct world *world)
{
	uint64_t drops = 0;

	for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++)
		assert_packets(rig_tally(rig), verdict, world->verdicts[verdict]);
	for (uint32_t i = 0; i < world->policy.count; i++) {
		const struct naive_rule *rule = &world->policy.rules[i];
		struct weir_tally tally = rig_rule(rig, i).tally;

		drops += tally.of[WEIR_DROPPED].packets;
		for (int verdict = 0; rule->verb == WEIR_LIMIT && verdict < WEIR_DROPPED;
		     verdict++) {
			if (tally.of[verdict].packets == rule->survivors[verdict])
				continue;
			naive_print(&world->policy, stderr);
			fail_msg("rule %u counts %llu of verdict %d, not %" PRIu64, i,
			         tally.of[verdict].packets, verdict, rule->survivors[verdict]);
		}
	}
	assert_int_equal(drops, world->verdicts[WEIR_DROPPED]);
}

static void try_world(struct rig *rig, uint64_t seed)
{
	static struct world world;

	memset(&world, 0, sizeof(world));
	world.seed = seed;
	world.can_mark = rig->options.placement != IN_XDP;
	place_landmarks(&world, WEIR_IPV4);
	place_landmarks(&world, WEIR_IPV6);
	invent_scopes(&world);
	invent_rules(&world);
	for (int i = 0; i < FLOWS; i++)
		world.flows[i] = random_flow(&world);
	load(rig, &world);
	for (int i = 0; i < 2 * FLOWS; i++) {
		if (one_in(&world.seed, 50))
			move_to_cpu(random_below(&world.seed, MAX_CPUS));
		rig_wait(rig, random_magnitude(&world.seed, MS));
		send_train(rig, &world, &RANDOM_OF(&world.seed, world.flows));
	}
	check_counters(rig, &world);
}

static void the_program_agrees_with_a_naive_matcher(struct rig *rig)
{
	uint64_t seed = rig_seed(rig);

	for (uint32_t i = 0; i < scaled(10); i++)
		try_world(rig, random_next(&seed));
}

RIG_TESTS(RIG_TEST(the_program_agrees_with_a_naive_matcher, EVERYWHERE | AT_ANY_EFFORT));
