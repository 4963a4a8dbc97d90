/* What it takes to get from one policy to another. The order of rules is no difference. */
#pragma once

#include "policy/policy.h"

enum change_kind {
	CHANGE_ADDED,
	CHANGE_CHANGED, /* the same identity, but other words or other entries in a list */
	CHANGE_REMOVED,
	CHANGE_KEPT,
	CHANGE_KINDS,
};

struct rule_change {
	enum change_kind kind;
	const struct rule *before; /* NULL if added */
	const struct rule *after;  /* NULL if removed */
};

/* Points into both policies. */
struct policy_diff {
	struct rule_change *changes; /* the rules of `next` in order, then the removed ones */
	uint32_t count;
	uint32_t totals[CHANGE_KINDS];
	bool settings_changed;
};

int policy_diff(const struct policy *current, const struct policy *next, struct policy_diff *diff,
                struct error *error);
void policy_diff_free(struct policy_diff *diff);

static inline bool policy_diff_is_empty(const struct policy_diff *diff)
{
	return !diff->settings_changed && diff->totals[CHANGE_KEPT] == diff->count;
}
