#include "policy/plan.h"

#include "base/scope.h"
#include "policy/check.h"
#include "policy/compare.h"
#include "policy/format.h"
#include "policy/sweep.h"

#define GROUP_SLOTS (WEIR_DIRECTIONS * WEIR_FAMILIES * WEIR_MAX_GROUPS)
#define NO_SLOT UINT16_MAX

/* Sorts the prefixes of all rules into their groups. A slot numbers a group within the plan. */
struct grouper {
	struct plan *plan;
	uint16_t (*slots)[WEIR_FAMILIES]; /* by rule */
	uint32_t sizes[GROUP_SLOTS];      /* in claims */
	struct claim *ends[GROUP_SLOTS];  /* of the claims so far */
	size_t claim_count;
};

static int precedence(const struct rule *rule)
{
	return rule->verb + rule_monitors(rule);
}

/* 0 for rules of one direction that belong together in `family`. */
static int group_compare(const struct rule *a, const struct rule *b, enum weir_family family)
{
	int order = precedence(a) - precedence(b);

	order = order ?: selector_compare(&a->match.selector, &b->match.selector);
	order = order ?: filter_compare(&a->match, &b->match);
	return order ?: rule_per(a, family) - rule_per(b, family);
}

static struct plan_groups *groups_of(struct plan *plan, unsigned int slot)
{
	const unsigned int set = slot / WEIR_MAX_GROUPS;

	return &plan->groups[set / WEIR_FAMILIES][set % WEIR_FAMILIES];
}

/* Returns the slot of the group, which it starts if need be, or -1. */
static int find_group(struct plan *plan, const struct rule *rule, int family, struct error *error)
{
	const unsigned int first =
	        (rule->match.direction * WEIR_FAMILIES + family) * WEIR_MAX_GROUPS;
	struct plan_groups *groups = groups_of(plan, first);
	char cited[RULE_CITATION_SIZE];

	for (uint32_t i = groups->count; i--;)
		if (!group_compare(groups->at[i].model, rule, family))
			return (int)(first + i);
	if (groups->count == WEIR_MAX_GROUPS)
		return bad_input(error,
		                 "%s makes more than %d kinds of rule in one direction: use fewer "
		                 "different protocols, ports, second addresses and per lengths",
		                 rule_cite(rule, cited), WEIR_MAX_GROUPS);
	groups->at[groups->count].model = rule;
	return (int)(first + groups->count++);
}

static int place_rule(struct grouper *grouper, uint32_t index, struct error *error)
{
	const struct rule *rule = &grouper->plan->policy->rules[index];

	for (int family = 0; family < WEIR_FAMILIES; family++) {
		const uint32_t size = match_size(&rule->match, family);
		const int slot = size ? find_group(grouper->plan, rule, family, error) : NO_SLOT;

		if (slot < 0)
			return -1;
		grouper->slots[index][family] = (uint16_t)slot;
		grouper->claim_count += size;
		if (size)
			grouper->sizes[slot] += size;
	}
	return 0;
}

static int place_rules(struct grouper *grouper, struct error *error)
{
	const struct policy *policy = grouper->plan->policy;
	struct census census = {0};

	for (uint32_t i = 0; i < policy->count; i++)
		if (census_add(&census, &policy->rules[i], error) || place_rule(grouper, i, error))
			return -1;
	return 0;
}

static uint8_t key_length(const struct rule *rule, const struct prefix *prefix)
{
	const uint8_t per = rule_per(rule, prefix->family);

	if (rule->verb != WEIR_LIMIT)
		return 0;
	return rule->per[prefix->family] == PER_DEFAULT && prefix->length > per ? prefix->length
	                                                                        : per;
}

/* Returns the new end. */
static struct claim *add_claims(struct claim *end, const struct policy *policy, uint32_t index,
                                enum weir_family family)
{
	const struct rule *rule = &policy->rules[index];
	const bool has_total = has_rate(rule->total);

	for (uint32_t part = 0; part <= rule->match.who.list_count; part++) {
		const struct prefix_run run = match_part(&rule->match, part, family);

		for (uint32_t i = 0; i < run.count; i++, end++) {
			*end = claim_of(&run.prefixes[i]);
			end->key_length = key_length(rule, &run.prefixes[i]);
			end->has_total = has_total;
			end->rule = index;
		}
	}
	return end;
}

static void gather_claims(struct grouper *grouper, struct claim *claims)
{
	const struct policy *policy = grouper->plan->policy;

	for (int slot = 0; slot < GROUP_SLOTS; claims += grouper->sizes[slot++])
		grouper->ends[slot] = claims;
	for (uint32_t i = 0; i < policy->count; i++) {
		for (int family = 0; family < WEIR_FAMILIES; family++) {
			const uint16_t slot = grouper->slots[i][family];

			if (slot != NO_SLOT)
				grouper->ends[slot] =
				        add_claims(grouper->ends[slot], policy, i, family);
		}
	}
}

static int sweep_groups(struct grouper *grouper, struct error *error)
{
	SCOPED_MEMORY struct claim *claims = bulk_alloc(grouper->claim_count * sizeof(*claims));
	SCOPED(sweeper_free) struct sweeper sweeper = {0};

	if (!claims)
		return out_of_memory(error);
	if (sweeper_start(&sweeper, grouper->plan, grouper->claim_count, error))
		return -1;
	gather_claims(grouper, claims);
	for (unsigned int slot = 0; slot < GROUP_SLOTS; slot++) {
		struct plan_group *group =
		        &groups_of(grouper->plan, slot)->at[slot % WEIR_MAX_GROUPS];
		const uint32_t size = grouper->sizes[slot];

		if (size && sweep(&sweeper, grouper->ends[slot] - size, size, group, error))
			return -1;
	}
	return 0;
}

static int find_selector(struct plan *plan, struct plan_group *group, struct error *error)
{
	const struct plan_selector wanted = {&group->model->match.selector,
	                                     group->model->verb == WEIR_ALLOW};
	char cited[RULE_CITATION_SIZE];

	for (group->selector = 0; group->selector < plan->selector_count; group->selector++) {
		const struct plan_selector *known = &plan->selectors[group->selector];

		if (known->allows == wanted.allows &&
		    !selector_compare(known->selector, wanted.selector))
			return 0;
	}
	if (plan->selector_count == WEIR_MAX_SELECTORS)
		return bad_input(error,
		                 "%s makes more than %d different protocol and port matches: put "
		                 "several ports in one rule",
		                 rule_cite(group->model, cited), WEIR_MAX_SELECTORS);
	plan->selectors[plan->selector_count++] = wanted;
	return 0;
}

static int compare_groups(const void *a, const void *b, void *family)
{
	return group_compare(((const struct plan_group *)a)->model,
	                     ((const struct plan_group *)b)->model, *(int *)family);
}

static int order_groups(struct plan *plan, struct error *error)
{
	for (unsigned int slot = 0; slot < GROUP_SLOTS; slot += WEIR_MAX_GROUPS) {
		struct plan_groups *groups = groups_of(plan, slot);
		int family = (int)(slot / WEIR_MAX_GROUPS % WEIR_FAMILIES);

		qsort_r(groups->at, groups->count, sizeof(*groups->at), compare_groups, &family);
		for (uint32_t i = 0; i < groups->count; i++)
			if (find_selector(plan, &groups->at[i], error))
				return -1;
	}
	return 0;
}

int plan_build(const struct policy *policy, struct plan *plan, struct error *error)
{
	struct grouper grouper = {.plan = plan};
	SCOPED_MEMORY void *slots = bulk_alloc(policy->count * sizeof(*grouper.slots));

	if (!slots)
		return out_of_memory(error);
	grouper.slots = slots;
	plan->policy = policy;
	if (place_rules(&grouper, error) || sweep_groups(&grouper, error) ||
	    order_groups(plan, error)) {
		plan_free(plan);
		return -1;
	}
	return 0;
}

void plan_free(struct plan *plan)
{
	for (unsigned int slot = 0; slot < GROUP_SLOTS; slot++)
		free(groups_of(plan, slot)->at[slot % WEIR_MAX_GROUPS].spans);
	free(plan->targets);
	free(plan->reach);
	*plan = (struct plan){0};
}
