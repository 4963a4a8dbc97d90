#include "cmd/focus.h"

#include "base/scope.h"

struct search {
	const struct engine *engine;
	const struct plan *plan;
	const struct prefix *address;
	struct focus *focus;
};

/* For a source that both name, whether `outer` matches every packet that `inner` does. */
static bool takes_all_of(const struct match *outer, const struct match *inner)
{
	return outer->side == inner->side && selector_covers(&outer->selector, &inner->selector) &&
	       (!outer->filtered ||
	        (inner->filtered && prefix_contains(&outer->filter, &inner->filter)));
}

/* Groups come in order of precedence, so whatever outranks `rule` has been found already. */
static bool is_outranked(const struct search *search, const struct rule *rule)
{
	for (size_t i = 0; i < search->focus->rule_count; i++) {
		const struct rule *found = &search->plan->policy->rules[search->focus->rules[i]];

		if (found->verb < rule->verb && found->match.direction == rule->match.direction &&
		    takes_all_of(&found->match, &rule->match))
			return true;
	}
	return false;
}

static int refuse_wide(const struct prefix *address, struct error *error)
{
	char text[PREFIX_TEXT_SIZE];

	return bad_input(error, "%s holds more than one source; give one address, or \"all\"",
	                 prefix_format(address, text));
}

static int add_bucket(const struct search *search, const struct plan_target *target,
                      struct error *error)
{
	const struct prefix source = prefix_resize(search->address, target->key_length);
	struct focus *focus = search->focus;

	if (search->address->length < target->key_length)
		return refuse_wide(search->address, error);
	return engine_read_source(search->engine, target->rule, &source,
	                          &focus->sources[focus->source_count++], error);
}

static int add_group(const struct search *search, const struct plan_group *group,
                     struct error *error)
{
	const struct plan_target *target = plan_find(search->plan, group, search->address);
	struct focus *focus = search->focus;

	if (!target || is_outranked(search, group->model))
		return 0;
	focus->rules[focus->rule_count++] = target->rule;
	for (uint8_t i = 0; i < target->total_count; i++)
		if (target->totals[i] != target->rule)
			focus->rules[focus->rule_count++] = target->totals[i];
	if (!has_rate(search->plan->policy->rules[target->rule].own))
		return 0;
	return add_bucket(search, target, error);
}

int focus_on(const struct engine *engine, const struct prefix *address, struct focus *focus,
             struct error *error)
{
	SCOPED(plan_free) struct plan plan = {0};
	const struct search search = {engine, &plan, address, focus};
	bool is_divided = false;

	if (plan_build(engine_policy(engine), &plan, error) < 0)
		return -1;
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		const struct plan_groups *groups = &plan.groups[direction][address->family];

		for (uint32_t i = 0; i < groups->count; i++) {
			if (add_group(&search, &groups->at[i], error) < 0)
				return -1;
			is_divided |= plan_divides(&groups->at[i], address);
		}
	}
	return is_divided && !focus->source_count ? refuse_wide(address, error) : 0;
}
