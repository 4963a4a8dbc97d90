#include "cmd/command.h"
#include "cmd/device.h"
#include "output/counters.h"
#include "output/hook.h"
#include "output/rules.h"

struct survey {
	struct json *json;
	size_t shown;
	struct error fault; /* the first; its status is STATUS_DONE while there is none */
};

static void print_attachment(const struct attachment *attachment, const struct plan *plan,
                             const struct interface_reading *reading)
{
	const struct policy *policy = plan->policy;

	print_hook("attached", attachment);
	print_settings("settings", &policy->settings);
	if (reading)
		print_labelled("table", "%s", format_table_use(reading).text);
	else
		print_labelled("table",
		               "kept by another version of weir; \"weir attach %s\" takes over",
		               attachment->name);
	if (*attachment->fault)
		print_labelled("fault", "%s", attachment->fault);
	for (uint32_t i = 0; i < policy->count; i++)
		print_rule(format_rule_number(i).text, &policy->rules[i]);
	if (policy->count == 0)
		print_labelled("rules", "none");
	report_idle(NULL, plan, NULL);
}

static void attachment_json(struct json *json, const struct attachment *attachment,
                            const struct plan *plan, const struct interface_reading *reading)
{
	json_begin_object(json, NULL);
	json_string(json, "interface", attachment->name);
	hook_json(json, attachment);
	json_string(json, "fault", *attachment->fault ? attachment->fault : NULL);
	if (reading)
		table_use_json(json, reading);
	policy_members(json, plan->policy);
	report_idle(json, plan, NULL);
	json_end(json);
}

static int show(const char *device, struct survey *survey, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment attachment = {0};
	SCOPED(plan_free) struct plan plan = {0};
	struct interface_reading counters;
	struct interface_reading *reading = NULL;

	if (open_attached(device, ACCESS_READ, &attachment, error) < 0 ||
	    plan_build(engine_policy(attachment.engine), &plan, error) < 0)
		return -1;
	if (engine_is_readable(attachment.engine)) {
		reading = &counters;
		engine_read_interface(attachment.engine, reading);
	}
	if (survey->json) {
		attachment_json(survey->json, &attachment, &plan, reading);
	} else {
		fputs(survey->shown ? "\n" : "", stdout);
		print_attachment(&attachment, &plan, reading);
	}
	survey->shown++;
	return *attachment.fault ? refused(error, "%s: %s", attachment.name, attachment.fault) : 0;
}

/* One interface's trouble does not hide the others. */
static int show_next(const char *device, void *context, struct error *unused)
{
	struct survey *survey = context;
	struct error error;

	(void)unused;
	if (show(device, survey, &error) < 0 && survey->fault.status == STATUS_DONE)
		survey->fault = error;
	return 0;
}

static int show_all(struct survey *survey, struct error *error)
{
	if (survey->json) {
		json_begin_object(survey->json, NULL);
		json_begin_array(survey->json, "interfaces");
	}
	if (attachment_each(show_next, survey, error) < 0)
		return -1;
	if (survey->fault.status != STATUS_DONE) {
		*error = survey->fault;
		return -1;
	}
	if (survey->shown == 0)
		return refused(error, "weir is not attached to any interface; start with "
		                      "\"weir limit DEV any RATE\"");
	if (survey->json) {
		json_end(survey->json);
		json_end(survey->json);
	}
	return 0;
}

static int run(const struct invocation *call, struct error *error)
{
	struct survey survey = {.json = call->json};

	return call->word_count ? show(call->words[0], &survey, error) : show_all(&survey, error);
}

const struct command show_command = {
        .name = "show",
        .usage = "[DEV]",
        .summary = "print the hook, the rules and the table's use",
        .help = "Print the hook in use and why, the settings, the use of the bucket table and the\n"
                "rules, for one interface or for all that have weir. The exit status is 1 if\n"
                "nothing is attached, or if some rule is no longer being enforced.\n",
        .examples = {"weir show", "weir show eth0 --json"},
        .max_words = 1,
        .run = run,
};
