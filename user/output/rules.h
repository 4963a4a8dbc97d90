/* Rules and settings, as the commands that change and list them print them. */
#pragma once

#include "output/json.h"
#include "policy/plan.h"

/* How many rules of a kind a command's echo lists before it only counts them. */
#define MAX_RULES_ECHOED 20

/* Each prints a line with `label` in a column of its own, and the rest escaped. */
void print_labelled(const char *label, const char *format, ...) PRINTF_LIKE(2);
void print_settings(const char *label, const struct settings *settings);
void print_rule(const char *label, const struct rule *rule);
/* Says how many of `count` things went unlisted past MAX_RULES_ECHOED, if any did. */
void print_unlisted(const char *label, uint32_t count);

/* The rule as `save` prints it, or null for NULL. */
void rule_json(struct json *json, const char *key, const struct rule *rule);
/* The member "rule", and "name" and "lists" where it has them. */
void rule_members(struct json *json, const struct rule *rule);
/* The member "settings". */
void settings_json(struct json *json, const struct settings *settings);
/* The members "settings" and "rules". */
void policy_members(struct json *json, const struct policy *policy);

/*
 * Notes the rules that an allow makes idle: as text or, if `json` is not NULL, as the member
 * "idle". If `concerning` is not NULL, only where it is that rule or that allow.
 */
void report_idle(struct json *json, const struct plan *plan, const struct rule *concerning);
