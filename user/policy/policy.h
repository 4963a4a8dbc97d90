/* An interface's rules and settings. */
#pragma once

#include "policy/arena.h"
#include "policy/rule.h"

#define NO_RULE UINT32_MAX

enum mode {
	MODE_AUTO,
	MODE_XDP,
	MODE_TC
};

struct settings {
	uint8_t mode; /* enum mode */
	uint32_t sources;
};

#define DEFAULT_SETTINGS ((struct settings){MODE_AUTO, WEIR_DEFAULT_SOURCES})

/* All zero is an empty policy, though without settings. */
struct policy {
	struct settings settings;
	struct rule *rules;
	uint32_t count;
	struct arena arena; /* what the rules point to, unless they borrow it */
	bool shares_rules;  /* `rules` is another policy's array */
	struct rule
	        *spare; /* if not NULL, a place after the last rule: zero until an edit takes it */
};

void policy_free(struct policy *policy);

/*
 * For each rule of `next`, the index of the rule of `current` whose counters and tokens it keeps,
 * or NO_RULE. No index appears twice. Returns NULL when out of memory; the caller frees it.
 */
uint32_t *policy_lineage(const struct policy *current, const struct policy *next);

/* The first list without entries that a rule names, or NULL. */
const struct list *policy_empty_list(const struct policy *policy);
