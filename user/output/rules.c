#include "output/rules.h"

#include <inttypes.h>
#include <stdarg.h>

#include "output/format.h"
#include "output/text.h"
#include "policy/format.h"

void print_labelled(const char *label, const char *format, ...)
{
	char text[RULE_TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	printf("%-8s  ", label);
	text_print(stdout, text);
	putchar('\n');
}

void print_settings(const char *label, const struct settings *settings)
{
	print_labelled(label, "mode %s sources %" PRIu32, mode_name(settings->mode),
	               settings->sources);
}

void print_rule(const char *label, const struct rule *rule)
{
	char text[RULE_TEXT_SIZE];

	print_labelled(label, "%s", rule_format(rule, RULE_SHOWN, text));
}

void print_unlisted(const char *label, uint32_t count)
{
	if (count > MAX_RULES_ECHOED)
		print_labelled(label, "and %s more", format_count(count - MAX_RULES_ECHOED).text);
}

void rule_json(struct json *json, const char *key, const struct rule *rule)
{
	char text[RULE_TEXT_SIZE];

	json_string(json, key, rule ? rule_format(rule, RULE_SAVED, text) : NULL);
}

void rule_members(struct json *json, const struct rule *rule)
{
	const struct who *who = &rule->match.who;

	rule_json(json, "rule", rule);
	if (rule->name)
		json_string(json, "name", rule->name);
	if (who->list_count == 0)
		return;
	json_begin_array(json, "lists");
	for (uint32_t i = 0; i < who->list_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "path", who->lists[i].path);
		json_integer(json, "prefixes", who->lists[i].count);
		json_end(json);
	}
	json_end(json);
}

void settings_json(struct json *json, const struct settings *settings)
{
	json_begin_object(json, "settings");
	json_string(json, "mode", mode_name(settings->mode));
	json_integer(json, "sources", settings->sources);
	json_end(json);
}

void policy_members(struct json *json, const struct policy *policy)
{
	settings_json(json, &policy->settings);
	json_begin_array(json, "rules");
	for (uint32_t i = 0; i < policy->count; i++) {
		json_begin_object(json, NULL);
		rule_members(json, &policy->rules[i]);
		json_end(json);
	}
	json_end(json);
}

static void note_idle(struct json *json, const struct rule *rule, const struct rule *allow,
                      uint32_t earlier_notes)
{
	if (json) {
		json_begin_object(json, NULL);
		rule_json(json, "rule", rule);
		rule_json(json, "allowed_by", allow);
		json_end(json);
	} else if (earlier_notes < MAX_RULES_ECHOED) {
		print_rule("idle", rule);
		print_rule("owing to", allow);
	}
}

void report_idle(struct json *json, const struct plan *plan, const struct rule *concerning)
{
	const bool only_itself = concerning && concerning->verb != WEIR_ALLOW;
	const struct rule *rules = only_itself ? concerning : plan->policy->rules;
	const uint32_t count = only_itself ? 1 : plan->policy->count;
	uint32_t notes = 0;

	if (json)
		json_begin_array(json, "idle");
	for (uint32_t i = 0; i < count; i++) {
		const struct rule *allow = plan_idled_by(plan, &rules[i]);

		if (allow && (!concerning || only_itself || allow == concerning))
			note_idle(json, &rules[i], allow, notes++);
	}
	if (json)
		json_end(json);
	else
		print_unlisted("idle", notes);
}
