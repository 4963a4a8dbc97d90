#include "cmd/check.h"
#include "cmd/guard.h"
#include "cmd/update.h"
#include "output/format.h"
#include "output/rules.h"
#include "policy/diff.h"
#include "policy/parse.h"

static const char *const kind_names[CHANGE_KINDS] = {
        [CHANGE_ADDED] = "added",
        [CHANGE_CHANGED] = "changed",
        [CHANGE_REMOVED] = "removed",
        [CHANGE_KEPT] = "kept",
};

/* What is already in force was accepted once: a saved policy always applies again. */
static int guard_emptiness(const struct update *update, const struct policy_diff *diff,
                           struct error *error)
{
	if (update->next.count == 0 && (update->current->count > 0 || !update->attachment.engine))
		return bad_input(error, "there are no rules in it; use --force if that is meant");
	for (uint32_t i = 0; i < diff->count; i++) {
		const struct rule_change *entry = &diff->changes[i];

		if (entry->after && entry->kind != CHANGE_KEPT &&
		    guard_empty_list(entry->after, error) < 0)
			return -1;
	}
	return 0;
}

static const struct rule *subject(const struct rule_change *entry)
{
	return entry->after ? entry->after : entry->before;
}

static void print_kind(const struct policy_diff *diff, enum change_kind kind)
{
	uint32_t printed = 0;

	for (uint32_t i = 0; i < diff->count && printed < MAX_RULES_ECHOED; i++) {
		const struct rule_change *entry = &diff->changes[i];

		if (entry->kind != kind)
			continue;
		print_rule(kind_names[kind], subject(entry));
		if (kind == CHANGE_CHANGED)
			print_rule("was", entry->before);
		printed++;
	}
	print_unlisted(kind_names[kind], diff->totals[kind]);
}

static void print_diff(const struct update *update, const struct policy_diff *diff)
{
	for (int kind = 0; kind < CHANGE_KEPT; kind++)
		print_kind(diff, kind);
	report_idle(NULL, &update->plan, NULL);
	for (int kind = 0; kind < CHANGE_KINDS; kind++)
		printf("%s %s%s", format_count(diff->totals[kind]).text, kind_names[kind],
		       kind + 1 < CHANGE_KINDS ? ", " : "\n");
}

static void diff_json(struct json *json, const struct update *update,
                      const struct policy_diff *diff)
{
	json_begin_object(json, "counts");
	for (int kind = 0; kind < CHANGE_KINDS; kind++)
		json_integer(json, kind_names[kind], diff->totals[kind]);
	json_end(json);
	json_begin_array(json, "changes");
	for (uint32_t i = 0; i < diff->count; i++) {
		const struct rule_change *entry = &diff->changes[i];

		if (entry->kind == CHANGE_KEPT)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "change", kind_names[entry->kind]);
		rule_members(json, subject(entry));
		if (entry->kind == CHANGE_CHANGED)
			rule_json(json, "replaced", entry->before);
		json_end(json);
	}
	json_end(json);
	report_idle(json, &update->plan, NULL);
}

static int run(const struct invocation *call, struct error *error)
{
	const char *path = call->words[1];
	SCOPED_UPDATE struct update update = {.call = call};
	SCOPED(policy_diff_free) struct policy_diff diff = {0};
	struct settings_given given;

	if (read_and_plan(path, &update.next, &given, &update.plan, error) < 0 ||
	    update_begin(&update, error) < 0)
		return -1;
	settings_inherit(&update.next.settings, given, &update.current->settings);
	if (policy_diff(update.current, &update.next, &diff, error) < 0)
		return -1;
	if (!call->force && guard_emptiness(&update, &diff, error) < 0)
		return failed_in(error, "%s", policy_file_name(path));
	update.rules_differ = diff.totals[CHANGE_KEPT] < diff.count;
	if (update_commit(&update, error) < 0)
		return -1;
	update_report_begin(&update);
	if (call->json)
		diff_json(call->json, &update, &diff);
	else
		print_diff(&update, &diff);
	outcome_end(call);
	return 0;
}

const struct command apply_command = {
        .name = "apply",
        .usage = "DEV FILE",
        .summary = "make the policy equal to a file",
        .help = "Replace the interface's rules with those of FILE, or of standard input for "
                "\"-\",\n"
                "in one step, and read its lists again. Rules whose match is the same keep their\n"
                "counters and tokens. After any error the old policy stays.\n"
                "\n"
                "FILE holds a rule a line, in the words of limit, allow and block without "
                "\"weir\"\n"
                "and DEV, and at most one \"attach\" line. See weir.conf(5).\n",
        .examples = {"weir apply eth0 /etc/weir/eth0.conf", "weir apply eth0 new.conf --dry-run"},
        .min_words = 2,
        .max_words = 2,
        .run = run,
};
