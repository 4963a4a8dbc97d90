#include "policy/address.h"
#include "policy/plan.h"

static uint128 span_first(const struct plan_span *span)
{
	return from_halves(span->high, span->low);
}

static const struct plan_span *span_at(const struct plan_group *group, uint128 address)
{
	uint32_t low = 0;

	for (uint32_t high = group->span_count; high - low > 1;) {
		const uint32_t middle = low + (high - low) / 2;

		if (span_first(&group->spans[middle]) <= address)
			low = middle;
		else
			high = middle;
	}
	return &group->spans[low];
}

const struct plan_target *plan_find(const struct plan *plan, const struct plan_group *group,
                                    const struct prefix *address)
{
	const uint32_t target = span_at(group, prefix_first(address))->target;

	return target == NO_TARGET ? NULL : &plan->targets[target];
}

bool plan_divides(const struct plan_group *group, const struct prefix *prefix)
{
	return span_at(group, prefix_first(prefix)) != span_at(group, prefix_last(prefix));
}

/* If `group` holds something for every address of `prefix`, one of its rules; else NULL. */
static const struct rule *group_covers(const struct plan *plan, const struct plan_group *group,
                                       const struct prefix *prefix)
{
	const struct plan_span *first = span_at(group, prefix_first(prefix));
	const struct plan_span *end = group->spans + group->span_count;

	for (const struct plan_span *span = first;
	     span < end && span_first(span) <= prefix_last(prefix); span++)
		if (span->target == NO_TARGET)
			return NULL;
	return &plan->policy->rules[plan->targets[first->target].rule];
}

/* An allow rule that lets through all that `match` covers of `who`, or NULL. */
static const struct rule *allowed_by(const struct plan *plan, const struct match *match,
                                     const struct prefix *who)
{
	const struct plan_groups *groups = &plan->groups[match->direction][who->family];
	const struct prefix all = {.family = who->family};
	const struct prefix *other = match->filtered ? &match->filter : &all;
	const struct rule *found = NULL;

	for (uint32_t i = 0; !found && i < groups->count; i++) {
		const struct rule *model = groups->at[i].model;
		const struct match *allow = &model->match;
		const bool same_side = allow->side == match->side;

		if (model->verb != WEIR_ALLOW)
			break;
		if (selector_covers(&allow->selector, &match->selector) &&
		    (!allow->filtered || prefix_contains(&allow->filter, same_side ? other : who)))
			found = group_covers(plan, &groups->at[i], same_side ? who : other);
	}
	return found;
}

const struct rule *plan_idled_by(const struct plan *plan, const struct rule *rule)
{
	const struct rule *found = NULL;

	if (rule->verb == WEIR_ALLOW)
		return NULL;
	for (uint32_t part = 0; part <= rule->match.who.list_count; part++) {
		for (int family = 0; family < WEIR_FAMILIES; family++) {
			const struct prefix_run run = match_part(&rule->match, part, family);

			for (uint32_t i = 0; i < run.count; i++) {
				found = allowed_by(plan, &rule->match, &run.prefixes[i]);
				if (!found)
					return NULL;
			}
		}
	}
	return found;
}
