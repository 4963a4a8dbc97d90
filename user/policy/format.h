/*
 * Rules to words. The text is valid UTF-8 without control characters: names and paths are quoted
 * and escaped where they need it.
 */
#pragma once

#include <stdio.h>

#include "policy/bounds.h"
#include "policy/policy.h"

#define RULE_TEXT_SIZE (MAX_LINE_BYTES + 256) /* only the sizes of many lists can overflow it */
#define QUANTITY_TEXT_SIZE 64

enum rule_style {
	RULE_SAVED, /* reads back as the same rule: block in from @/etc/drop.txt */
	RULE_SHOWN, /* with the size of each list: block in from @/etc/drop.txt (1200 prefixes) */
	RULE_IDENTITY, /* what outlasts a change of rate or action: limit in from any monitor */
};

/* Each returns `text`. */
char *rule_format(const struct rule *rule, enum rule_style style, char text[RULE_TEXT_SIZE]);
char *rate_format(const struct rate *rate, enum weir_unit unit, char text[QUANTITY_TEXT_SIZE]);
/* What follows `burst`: packets or bytes. */
char *burst_format(uint64_t burst, enum weir_unit unit, char text[QUANTITY_TEXT_SIZE]);
char *time_format(uint64_t ns, char text[QUANTITY_TEXT_SIZE]);

const char *verb_name(enum weir_verb verb);
const char *direction_name(enum weir_direction direction);
const char *side_name(enum weir_side side);
const char *action_name(enum weir_action action);
const char *mode_name(enum mode mode);

/* Writes a policy file: the `attach` line, then the rules. The caller checks `out` for errors. */
void policy_write(const struct policy *policy, FILE *out);

#define RULE_CITATION_SIZE 300

/* How an error names a rule: cut short if long, and with its line if it has one. */
char *rule_cite(const struct rule *rule, char text[RULE_CITATION_SIZE]);
