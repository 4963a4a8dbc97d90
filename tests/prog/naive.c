#include "naive.h"

#include <stdlib.h>
#include <string.h>

static void print_scope(const struct naive_scope *scope, FILE *out)
{
	char text[PREFIX_TEXT_SIZE];

	if (scope->filter.length)
		fprintf(out, " %s %s", scope->side == WEIR_FROM ? "to" : "from",
		        prefix_format(&scope->filter, text));
	if (scope->protocol == IPPROTO_ICMP)
		fputs(" icmp", out);
	else if (scope->protocol)
		fprintf(out, " proto %u", scope->protocol);
	if (scope->syn)
		fputs(" syn", out);
	for (int side = 0; side < WEIR_SIDES; side++)
		if (scope->first_port[side])
			fprintf(out, " %s %u-%u", side == WEIR_FROM ? "sport" : "dport",
			        scope->first_port[side], scope->last_port[side]);
}

static void print_limit(const struct naive_rule *rule, FILE *out)
{
	const uint8_t *per = rule->scope->per;

	if (per[WEIR_IPV4])
		fprintf(out, " per /%u,/%u", per[WEIR_IPV4], per[WEIR_IPV6]);
	if (rule->burst)
		fprintf(out, " 1/day burst %u", rule->burst);
	if (rule->total_burst)
		fprintf(out, " total 1/day burst %u", rule->total_burst);
	if (rule->action == WEIR_MARK)
		fprintf(out, " mark %u/%u", rule->mark, rule->mark);
	else if (rule->action == WEIR_DSCP)
		fprintf(out, " dscp %u", NAIVE_DSCP);
	else if (rule->action != WEIR_DROP)
		fputs(rule->action == WEIR_BAN ? " ban 1d" : " monitor", out);
}

void naive_print(const struct naive_policy *policy, FILE *out)
{
	static const char *const verbs[] = {"allow", "block", "limit"};
	char text[PREFIX_TEXT_SIZE];

	for (const struct naive_rule *rule = policy->rules; rule < policy->rules + policy->count;
	     rule++) {
		fprintf(out, "%s %s", verbs[rule->verb], rule->scope->side ? "to" : "from");
		for (uint32_t i = 0; i < rule->who_count; i++)
			fprintf(out, "%c%s", i ? ',' : ' ', prefix_format(&rule->who[i], text));
		print_scope(rule->scope, out);
		if (rule->verb == WEIR_LIMIT)
			print_limit(rule, out);
		fputc('\n', out);
	}
}

static bool holds(const struct prefix *prefix, const struct prefix *address)
{
	for (int bit = 0; bit < prefix->length; bit++)
		if ((prefix->address[bit / 8] ^ address->address[bit / 8]) & 0x80 >> bit % 8)
			return false;
	return prefix->family == address->family;
}

int naive_longest(const struct naive_rule *rule, const struct prefix *address)
{
	int longest = -1;

	for (uint32_t i = 0; i < rule->who_count; i++)
		if (rule->who[i].length > longest && holds(&rule->who[i], address))
			longest = rule->who[i].length;
	return longest;
}

static const struct prefix *address_on(const struct flow *flow, enum weir_side side)
{
	return side == WEIR_FROM ? &flow->from : &flow->to;
}

static bool is_in_scope(const struct naive_scope *scope, const struct flow *flow)
{
	const uint16_t ports[] = {flow->sport, flow->dport};
	bool has_ports = flow->protocol == IPPROTO_TCP || flow->protocol == IPPROTO_UDP;
	uint8_t protocol = scope->protocol == IPPROTO_ICMP && flow->from.family == WEIR_IPV6
	                           ? IPPROTO_ICMPV6
	                           : scope->protocol;

	for (int side = 0; side < WEIR_SIDES; side++)
		if (scope->first_port[side] &&
		    (!has_ports || ports[side] < scope->first_port[side] ||
		     ports[side] > scope->last_port[side]))
			return false;
	if (scope->syn && (flow->flags & (TH_SYN | TH_ACK)) != TH_SYN)
		return false;
	if (scope->filter.length && !holds(&scope->filter, address_on(flow, !scope->side)))
		return false;
	return !protocol || protocol == flow->protocol;
}

/* As naive_longest(), if the rest of the rule matches too. */
static int match(const struct naive_rule *rule, const struct flow *flow)
{
	return is_in_scope(rule->scope, flow)
	               ? naive_longest(rule, address_on(flow, rule->scope->side))
	               : -1;
}

static bool any_matches(const struct naive_policy *policy, enum weir_verb verb,
                        const struct flow *flow)
{
	for (uint32_t i = 0; i < policy->count; i++)
		if (policy->rules[i].verb == verb && match(&policy->rules[i], flow) >= 0)
			return true;
	return false;
}

/* Of the limits that differ from `rule` only in WHO, the one that sets the source's own rate. */
static uint32_t decider(const struct naive_policy *policy, uint32_t index, const struct flow *flow)
{
	for (uint32_t i = 0; i < policy->count; i++) {
		const struct naive_rule *best = &policy->rules[index];
		const struct naive_rule *rival = &policy->rules[i];

		if (rival->verb == WEIR_LIMIT && rival->scope == best->scope &&
		    (rival->action == WEIR_MONITOR) == (best->action == WEIR_MONITOR) &&
		    match(rival, flow) > match(best, flow))
			index = i;
	}
	return index;
}

static struct naive_bucket *own_bucket(struct naive_rule *rule, const struct flow *flow)
{
	const struct prefix *address = address_on(flow, rule->scope->side);
	int usual = address->family == WEIR_IPV4 ? 32 : 64;
	int own = naive_longest(rule, address);
	int length = rule->scope->per[address->family] ?: (own > usual ? own : usual);
	struct prefix source = prefix_resize(address, length);

	for (uint32_t i = 0; i < rule->bucket_count; i++)
		if (memcmp(&rule->buckets[i].source, &source, sizeof(source)) == 0)
			return &rule->buckets[i];
	if (rule->bucket_count == NAIVE_BUCKETS)
		abort();
	rule->buckets[rule->bucket_count] = (struct naive_bucket){.source = source};
	return &rule->buckets[rule->bucket_count++];
}

/* What one rule makes of a packet. */
struct ruling {
	bool is_asked;
	bool own_exceeded;
	bool exceeded;
	struct naive_bucket *to_charge[2];
};

static void rule_on_own(struct naive_rule *rule, const struct flow *flow, struct ruling *ruling)
{
	struct naive_bucket *bucket = own_bucket(rule, flow);

	ruling->is_asked = true;
	ruling->exceeded = ruling->own_exceeded = bucket->banned || bucket->spent == rule->burst;
	bucket->banned = ruling->exceeded && rule->action == WEIR_BAN;
	ruling->to_charge[0] = ruling->exceeded ? NULL : bucket;
}

static void rule_on_total(struct naive_rule *rule, struct ruling *ruling)
{
	ruling->is_asked = true;
	ruling->exceeded = rule->total.spent == rule->total_burst;
	ruling->to_charge[1] = ruling->exceeded ? NULL : &rule->total;
}

static enum weir_verdict verdict_of(const struct naive_rule *rule, const struct ruling *ruling)
{
	if (!ruling->exceeded)
		return WEIR_PASSED;
	if (rule->action == WEIR_DROP || rule->action == WEIR_BAN)
		return WEIR_DROPPED;
	return rule->action == WEIR_MONITOR ? WEIR_MONITORED : WEIR_MARKED;
}

static void settle(struct naive_rule *rule, const struct ruling *ruling,
                   struct naive_outcome *outcome)
{
	for (int i = 0; i < 2; i++)
		if (ruling->to_charge[i])
			ruling->to_charge[i]->spent++;
	rule->survivors[verdict_of(rule, ruling)] += ruling->is_asked;
	if (ruling->exceeded && rule->action == WEIR_MARK)
		outcome->mark |= rule->mark;
	outcome->sets_dscp |= ruling->exceeded && rule->action == WEIR_DSCP;
}

struct naive_outcome naive_decide(struct naive_policy *policy, const struct flow *flow)
{
	struct ruling rulings[NAIVE_RULES] = {};
	struct naive_outcome outcome = {.verdict = WEIR_PASSED};
	struct naive_rule *rules = policy->rules;

	if (any_matches(policy, WEIR_ALLOW, flow))
		return outcome;
	if (any_matches(policy, WEIR_BLOCK, flow))
		return (struct naive_outcome){.verdict = WEIR_DROPPED};
	for (uint32_t i = 0; i < policy->count; i++)
		if (rules[i].burst && match(&rules[i], flow) >= 0 && decider(policy, i, flow) == i)
			rule_on_own(&rules[i], flow, &rulings[i]);
	for (uint32_t i = 0; i < policy->count; i++)
		if (rules[i].total_burst && match(&rules[i], flow) >= 0 &&
		    !rulings[decider(policy, i, flow)].own_exceeded)
			rule_on_total(&rules[i], &rulings[i]);
	for (uint32_t i = 0; i < policy->count; i++)
		if (verdict_of(&rules[i], &rulings[i]) > outcome.verdict)
			outcome.verdict = verdict_of(&rules[i], &rulings[i]);
	for (uint32_t i = 0; outcome.verdict != WEIR_DROPPED && i < policy->count; i++)
		settle(&rules[i], &rulings[i], &outcome);
	return outcome;
}
