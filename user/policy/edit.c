#include "policy/edit.h"

#include <string.h>

#include "policy/compare.h"
#include "policy/format.h"

/* Copies all but the `removed` rules, and leaves room for one more. */
static int copy_except(const struct policy *current, const struct removed *removed,
                       struct policy *next, struct error *error)
{
	struct rule *rules = bulk_alloc((current->count + 1) * sizeof(*rules));

	if (!rules)
		return out_of_memory(error);
	*next = (struct policy){.settings = current->settings, .rules = rules};
	for (uint32_t i = 0, skipped = 0; i < current->count; i++) {
		if (skipped < removed->count && removed->rules[skipped] == &current->rules[i])
			skipped++;
		else
			rules[next->count++] = current->rules[i];
	}
	return 0;
}

int policy_copy(const struct policy *current, struct policy *next, struct error *error)
{
	return copy_except(current, &(struct removed){0}, next, error);
}

/* Copying 100,000 rules would be much of the cost of adding one, which can go after them. */
static bool append_in_place(const struct policy *current, const struct rule *rule,
                            struct policy *next)
{
	const struct rule *spare = current->spare;

	if (!spare || spare->match.who.prefix_count || spare->match.who.list_count)
		return false;
	*current->spare = *rule;
	*next = (struct policy){.settings = current->settings,
	                        .rules = current->rules,
	                        .count = current->count + 1,
	                        .shares_rules = true};
	return true;
}

int policy_add(const struct policy *current, const struct rule *rule, struct policy *next,
               const struct rule **replaced, struct error *error)
{
	char cited[RULE_CITATION_SIZE];
	uint32_t place = 0;

	while (place < current->count && !by_identity.same(&current->rules[place], rule))
		place++;

	const struct rule *old = place < current->count ? &current->rules[place] : NULL;
	if (old && rule_monitors(rule) && !rule_monitors(old))
		return bad_input(
		        error,
		        "a monitor rule cannot replace %s, which enforces: give it another "
		        "name, or remove that rule first",
		        rule_cite(old, cited));
	if (old || !append_in_place(current, rule, next)) {
		if (policy_copy(current, next, error))
			return -1;
		next->rules[place] = *rule;
		next->count += !old;
	}
	*replaced = old;
	return 0;
}

static bool gives_per(const struct rule *rule)
{
	return rule->per[WEIR_IPV4] != PER_DEFAULT || rule->per[WEIR_IPV6] != PER_DEFAULT;
}

/* With its lists unread, a removal cannot tell which family a lone length is for. */
static bool per_reads_the_same(const struct rule *a, const struct rule *b)
{
	const bool lone = a->per[WEIR_IPV4] == PER_DEFAULT || a->per[WEIR_IPV6] == PER_DEFAULT;

	return !memcmp(a->per, b->per, sizeof(a->per)) ||
	       (lone && a->per[WEIR_IPV4] == b->per[WEIR_IPV6] &&
	        a->per[WEIR_IPV6] == b->per[WEIR_IPV4]);
}

/* Rates and actions need not agree, but for `monitor`: the rule may have changed since. */
static bool describes(const struct removal *removal, const struct rule *rule)
{
	const struct rule *wanted = &removal->rule;

	if (wanted->name && (!rule->name || strcmp(wanted->name, rule->name) != 0))
		return false;
	if (removal->by_name)
		return true;
	if (!same_verb_and_match(wanted, rule))
		return false;
	if (!removal->bare && rule_monitors(wanted) != rule_monitors(rule))
		return false;
	if (gives_per(wanted) || (!removal->bare && !by_identity.same(wanted, rule)))
		return per_reads_the_same(wanted, rule);
	return true;
}

static int find_removed(const struct policy *policy, const struct removal *removal,
                        struct removed *removed, struct error *error)
{
	char cited[2][RULE_CITATION_SIZE];

	for (uint32_t i = 0; i < policy->count; i++) {
		const struct rule *rule = &policy->rules[i];

		if (!describes(removal, rule))
			continue;
		if (!removal->by_name && by_identity.same(&removal->rule, rule)) {
			*removed = (struct removed){{rule}, 1};
			return 0;
		}
		if (removed->count < WEIR_DIRECTIONS)
			removed->rules[removed->count++] = rule;
	}
	if (removed->count > 1 && !removal->by_name)
		return bad_input(error, "that fits both %s and %s: give one of them in full",
		                 rule_cite(removed->rules[0], cited[0]),
		                 rule_cite(removed->rules[1], cited[1]));
	return 0;
}

int policy_remove(const struct policy *current, const struct removal *removal, struct policy *next,
                  struct removed *removed, struct error *error)
{
	struct removed found = {0};

	if (find_removed(current, removal, &found, error) ||
	    copy_except(current, &found, next, error))
		return -1;
	*removed = found;
	return 0;
}
