#include "policy/sweep.h"

#include <stdlib.h>

#include "policy/compare.h"
#include "policy/format.h"

/* A prefix that the sweep is inside. */
struct open_prefix {
	uint128 last;
	uint32_t target;
};

struct walk {
	struct plan_group *group;
	uint32_t depth;
	struct open_prefix open[1 + 129]; /* all addresses, then a prefix of each length */
};

int sweeper_start(struct sweeper *sweeper, struct plan *plan, size_t claim_count,
                  struct error *error)
{
	const size_t rules = plan->policy->count + 1;

	sweeper->plan = plan;
	while (sweeper->mask < claim_count * 3 / 2)
		sweeper->mask = sweeper->mask * 2 + 1;
	sweeper->first_targets = bulk_alloc(rules * sizeof(uint32_t));
	sweeper->other_targets = calloc((size_t)sweeper->mask + 1, sizeof(uint32_t));
	sweeper->ranks = calloc(rules, sizeof(uint64_t));
	plan->targets = bulk_alloc(claim_count * sizeof(*plan->targets));
	plan->reach = calloc(rules, sizeof(*plan->reach));
	if (!sweeper->first_targets || !sweeper->other_targets || !sweeper->ranks ||
	    !plan->targets || !plan->reach)
		return out_of_memory(error);
	memset(sweeper->first_targets, 0xff, rules * sizeof(uint32_t)); /* NO_TARGET */
	return 0;
}

void sweeper_free(const struct sweeper *sweeper)
{
	free(sweeper->first_targets);
	free(sweeper->other_targets);
	free(sweeper->ranks);
}

static bool same_target(const struct plan_target *a, const struct plan_target *b)
{
	return a->rule == b->rule && a->key_length == b->key_length &&
	       a->total_count == b->total_count && !memcmp(a->totals, b->totals, sizeof(a->totals));
}

static uint32_t add_target(struct plan *plan, const struct plan_target *target)
{
	plan->targets[plan->target_count] = *target;
	return plan->target_count++;
}

/* Most rules have one target, which is found without hashing. */
static uint32_t intern(struct sweeper *sweeper, const struct plan_target *target)
{
	struct plan *plan = sweeper->plan;
	uint32_t *first = &sweeper->first_targets[target->rule];

	if (*first == NO_TARGET)
		return *first = add_target(plan, target);
	if (same_target(&plan->targets[*first], target))
		return *first;

	uint64_t hash = (uint64_t)target->rule << 8 | target->key_length;
	for (hash = hash_bytes(hash, target->totals, sizeof(target->totals));; hash++) {
		uint32_t *slot = &sweeper->other_targets[hash & sweeper->mask];

		if (!*slot)
			*slot = add_target(plan, target) + 1;
		if (same_target(&plan->targets[*slot - 1], target))
			return *slot - 1;
	}
}

static int refuse_deep_totals(const struct plan *plan, const struct claim *claim,
                              struct error *error)
{
	char cited[RULE_CITATION_SIZE];

	return bad_input(error, "%s nests more than %d totals: leave out one of them",
	                 rule_cite(&plan->policy->rules[claim->rule], cited), WEIR_MAX_TOTALS);
}

/* `outer` is the target of the next wider prefix. Returns false if there are too many totals. */
static bool inherit_totals(struct plan_target *target, const struct plan_target *outer)
{
	for (uint8_t i = 0; i < outer->total_count; i++) {
		if (outer->totals[i] == target->rule)
			continue;
		if (target->total_count == WEIR_MAX_TOTALS)
			return false;
		target->totals[target->total_count++] = outer->totals[i];
	}
	return true;
}

static void start_span(struct plan_group *group, uint128 first, uint32_t target)
{
	const struct plan_span span = {(uint64_t)(first >> 64), (uint64_t)first, target};
	uint32_t count = group->span_count;

	if (count && group->spans[count - 1].high == span.high &&
	    group->spans[count - 1].low == span.low)
		count--;
	if (!count || group->spans[count - 1].target != target)
		group->spans[count++] = span;
	group->span_count = count;
}

static void leave_prefixes_before(struct walk *walk, uint128 address)
{
	while (walk->open[walk->depth].last < address) {
		const uint128 after = walk->open[walk->depth--].last + 1;

		start_span(walk->group, after, walk->open[walk->depth].target);
	}
}

static void add_reach(uint32_t *reach, const struct claim *claim)
{
	const int bits = claim->key_length > claim->length ? claim->key_length - claim->length : 0;

	if (bits >= 32 || __builtin_add_overflow(*reach, 1U << bits, reach))
		*reach = UINT32_MAX;
}

static int enter_prefix(struct sweeper *sweeper, struct walk *walk, const struct claim *claim,
                        struct error *error)
{
	struct plan *plan = sweeper->plan;
	struct plan_group *group = walk->group;
	const uint128 first = from_halves(claim->high, claim->low);
	const uint8_t bits = claim->length > claim->key_length ? claim->length : claim->key_length;
	struct plan_target target = {.rule = claim->rule, .key_length = claim->key_length};

	leave_prefixes_before(walk, first);
	if (claim->has_total)
		target.totals[target.total_count++] = claim->rule;

	const uint32_t outer = walk->open[walk->depth].target;
	if (outer != NO_TARGET && !inherit_totals(&target, &plan->targets[outer]))
		return refuse_deep_totals(plan, claim, error);

	const uint32_t index = intern(sweeper, &target);
	walk->open[++walk->depth] = (struct open_prefix){first | host_mask(claim->length), index};
	start_span(group, first, index);
	add_reach(&plan->reach[claim->rule], claim);
	if (bits > group->longest)
		group->longest = bits;
	return 0;
}

static int refuse_shared_prefix(const struct plan *plan, const struct claim *first,
                                const struct claim *second, struct error *error)
{
	const struct prefix prefix = claim_prefix(first);
	char cited[2][RULE_CITATION_SIZE];
	char text[PREFIX_TEXT_SIZE];

	return bad_input(error, "%s is in both %s and %s: take it out of one, or remove that rule",
	                 prefix_format(&prefix, text),
	                 rule_cite(&plan->policy->rules[first->rule], cited[0]),
	                 rule_cite(&plan->policy->rules[second->rule], cited[1]));
}

/* Arbitrary, but the same whatever the order of the rules. */
static uint64_t rank(struct sweeper *sweeper, uint32_t rule)
{
	if (!sweeper->ranks[rule])
		sweeper->ranks[rule] = by_identity.hash(&sweeper->plan->policy->rules[rule]);
	return sweeper->ranks[rule];
}

/* Moves *at past the claims to one prefix. Returns the one that stands, or NULL. */
static const struct claim *settle(struct sweeper *sweeper, const struct claim **at,
                                  const struct claim *end, struct error *error)
{
	const struct claim *best = *at;

	while (++*at < end && same_prefix(*at, best)) {
		const struct claim *rival = *at;

		if (rival->rule == best->rule)
			continue;
		if (sweeper->plan->policy->rules[rival->rule].verb == WEIR_LIMIT) {
			refuse_shared_prefix(sweeper->plan, best, rival, error);
			return NULL;
		}
		if (rank(sweeper, rival->rule) < rank(sweeper, best->rule))
			best = rival;
	}
	return best;
}

int sweep(struct sweeper *sweeper, struct claim *claims, size_t count, struct plan_group *group,
          struct error *error)
{
	struct walk walk = {.group = group, .open = {{LAST_ADDRESS, NO_TARGET}}};

	if (claims_sort(claims, count, error))
		return -1;
	group->spans = bulk_alloc((2 * count + 1) * sizeof(*group->spans));
	if (!group->spans)
		return out_of_memory(error);
	start_span(group, 0, NO_TARGET);
	for (const struct claim *at = claims; at < claims + count;) {
		const struct claim *claim = settle(sweeper, &at, claims + count, error);

		if (!claim || enter_prefix(sweeper, &walk, claim, error))
			return -1;
	}
	leave_prefixes_before(&walk, LAST_ADDRESS);
	return 0;
}
