#include "cmd/update.h"

#include "cmd/guard.h"
#include "output/hook.h"
#include "output/rules.h"

int update_begin(struct update *update, struct error *error)
{
	static const struct policy none = {.settings = {MODE_AUTO, WEIR_DEFAULT_SOURCES}};
	const enum access access = access_to_change(update->call->dry_run);
	struct attachment *attachment = &update->attachment;

	if (attachment_open(update->call->words[0], access, attachment, error) < 0)
		return -1;
	update->current = attachment->engine ? engine_policy(attachment->engine) : &none;
	update->old_hook = attachment->hook;
	return 0;
}

static bool settings_differ(const struct update *update)
{
	const struct settings *before = &update->current->settings;
	const struct settings *after = &update->next.settings;

	return before->mode != after->mode || before->sources != after->sources;
}

static int guard(const struct update *update, struct error *error)
{
	if (update->call->force || !update->rules_differ || update->cannot_block)
		return 0;
	return guard_lockout(update->attachment.ifindex, update->current, &update->plan, error);
}

int update_commit(struct update *update, struct error *error)
{
	const struct commit_options options = {update->call->dry_run, update->call->force};
	struct attachment *attachment = &update->attachment;

	if ((!update->plan.policy && plan_build(&update->next, &update->plan, error) < 0) ||
	    guard(update, error) < 0)
		return failed_in(error, "%s", attachment->name);
	update->committed = update->rules_differ || settings_differ(update) ||
	                    !attachment->engine || !attachment_is_current(attachment);
	if (update->committed && attachment_commit(attachment, &update->plan, &options, error) < 0)
		return -1;
	attachment_unlock(attachment);
	return 0;
}

void update_close(struct update *update)
{
	plan_free(&update->plan);
	policy_free(&update->next);
	attachment_close(&update->attachment);
}

static void print_attachment(const struct update *update)
{
	const struct attachment *attachment = &update->attachment;
	const struct settings *settings = &update->next.settings;

	if (!attachment->engine || attachment->hook != update->old_hook)
		print_hook("attached", attachment);
	else if (!update->rules_differ && !settings_differ(update))
		print_hook("renewed", attachment);
	if (settings_differ(update))
		print_settings("set", settings);
}

void update_report_begin(const struct update *update)
{
	struct json *json = update->call->json;

	outcome_begin(update->call, update->committed);
	if (json) {
		hook_json(json, &update->attachment);
		settings_json(json, &update->next.settings);
	} else if (update->committed) {
		print_attachment(update);
	}
}

void outcome_begin(const struct invocation *call, bool changed)
{
	if (!call->json)
		return;
	json_begin_object(call->json, NULL);
	json_string(call->json, "interface", call->words[0]);
	json_boolean(call->json, "changed", changed);
	json_boolean(call->json, "dry_run", call->dry_run);
}

void outcome_end(const struct invocation *call)
{
	if (call->json)
		json_end(call->json);
	else if (call->dry_run)
		puts("This was a dry run: nothing has changed.");
}
