#include "policy/diff.h"

#include "base/scope.h"
#include "policy/pairing.h"

static void record(struct policy_diff *diff, const struct rule *before, const struct rule *after)
{
	enum change_kind kind = before ? CHANGE_REMOVED : CHANGE_ADDED;

	if (before && after)
		kind = rule_equal(before, after) ? CHANGE_KEPT : CHANGE_CHANGED;
	diff->changes[diff->count++] = (struct rule_change){kind, before, after};
	diff->totals[kind]++;
}

int policy_diff(const struct policy *current, const struct policy *next, struct policy_diff *diff,
                struct error *error)
{
	static const struct likeness *const likenesses[] = {&by_identity, NULL};
	SCOPED_MEMORY uint32_t *pairs = pair_rules(current, next, likenesses);
	SCOPED_MEMORY bool *stays = calloc(current->count + 1, sizeof(*stays));
	SCOPED_MEMORY struct rule_change *changes =
	        bulk_alloc(((size_t)current->count + next->count) * sizeof(*changes));

	if (!pairs || !stays || !changes)
		return out_of_memory(error);
	*diff = (struct policy_diff){
	        .changes = TAKE(changes),
	        .settings_changed = current->settings.mode != next->settings.mode ||
	                            current->settings.sources != next->settings.sources,
	};
	for (uint32_t i = 0; i < next->count; i++) {
		const bool paired = pairs[i] != NO_RULE;

		record(diff, paired ? &current->rules[pairs[i]] : NULL, &next->rules[i]);
		if (paired)
			stays[pairs[i]] = true;
	}
	for (uint32_t i = 0; i < current->count; i++)
		if (!stays[i])
			record(diff, &current->rules[i], NULL);
	return 0;
}

void policy_diff_free(struct policy_diff *diff)
{
	free(diff->changes);
	*diff = (struct policy_diff){0};
}
