#include "cmd/check.h"

#include "base/scope.h"
#include "cmd/command.h"
#include "output/format.h"
#include "output/rules.h"
#include "output/text.h"

int read_and_plan(const char *path, struct policy *policy, struct settings_given *given,
                  struct plan *plan, struct error *error)
{
	if (policy_read(path, policy, given, error) < 0)
		return -1;
	if (plan_build(policy, plan, error) < 0)
		return failed_in(error, "%s", policy_file_name(path));
	return 0;
}

static void print_findings(const char *name, const struct plan *plan)
{
	const struct policy *policy = plan->policy;
	const struct list *empty = policy_empty_list(policy);

	report_idle(NULL, plan, NULL);
	if (empty)
		print_labelled("empty", "@%s", empty->path);
	text_print(stdout, name);
	printf(": valid, %s rule%s%s\n", format_count(policy->count).text, plural(policy->count),
	       empty || !policy->count ? "; applying it needs --force" : "");
}

static void findings_json(struct json *json, const char *name, const struct plan *plan)
{
	const struct policy *policy = plan->policy;

	json_begin_object(json, NULL);
	json_string(json, "file", name);
	json_boolean(json, "valid", true);
	json_integer(json, "rule_count", policy->count);
	json_boolean(json, "needs_force", policy_empty_list(policy) || !policy->count);
	report_idle(json, plan, NULL);
	json_end(json);
}

static int run(const struct invocation *call, struct error *error)
{
	const char *path = call->words[0];
	SCOPED(policy_free) struct policy policy = {0};
	SCOPED(plan_free) struct plan plan = {0};

	if (read_and_plan(path, &policy, NULL, &plan, error) < 0)
		return -1;
	if (call->json)
		findings_json(call->json, policy_file_name(path), &plan);
	else
		print_findings(policy_file_name(path), &plan);
	return 0;
}

const struct command check_command = {
        .name = "check",
        .usage = "FILE",
        .summary = "validate a policy file, without privileges",
        .help = "Read a policy file and its lists, or standard input for \"-\", and report the\n"
                "first error with its line. Rules that an allow makes idle are noted. To ask an\n"
                "interface too, use \"weir apply DEV FILE --dry-run\".\n",
        .examples = {"weir check /etc/weir/eth0.conf"},
        .min_words = 1,
        .max_words = 1,
        .run = run,
};
