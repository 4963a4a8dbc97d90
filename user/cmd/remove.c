#include "cmd/update.h"
#include "output/rules.h"
#include "policy/parse.h"

static void report(const struct invocation *call, const struct removed *removed)
{
	if (call->json) {
		json_begin_array(call->json, "removed");
		for (uint32_t i = 0; i < removed->count; i++)
			rule_json(call->json, NULL, removed->rules[i]);
		json_end(call->json);
	} else {
		for (uint32_t i = 0; i < removed->count; i++)
			print_rule("removed", removed->rules[i]);
		if (removed->count == 0)
			puts("There is no such rule; \"weir show\" lists those that there are.");
	}
	outcome_end(call);
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED(arena_free) struct arena arena = {0};
	SCOPED_UPDATE struct update update = {.call = call};
	struct removed removed = {0};
	struct removal removal;

	if (removal_parse(call->words + 1, call->word_count - 1, &arena, &removal, error) < 0 ||
	    update_begin(&update, error) < 0)
		return -1;
	if (!update.attachment.engine) {
		attachment_unlock(&update.attachment);
		outcome_begin(call, false);
		report(call, &removed);
		return 0;
	}
	if (policy_remove(update.current, &removal, &update.next, &removed, error) < 0)
		return -1;
	update.rules_differ = removed.count > 0;
	update.cannot_block = true;
	for (uint32_t i = 0; i < removed.count; i++)
		update.cannot_block &= removed.rules[i]->verb != WEIR_ALLOW;
	if (update_commit(&update, error) < 0)
		return -1;
	update_report_begin(&update);
	report(call, &removed);
	return 0;
}

const struct command remove_command = {
        .name = "remove",
        .usage = "DEV RULE|name NAME",
        .summary = "remove a rule",
        .help = "Remove a rule, given as \"weir save\" prints it, by its verb and match, or by "
                "its\n"
                "name. It is no error if the rule is already gone. weir stays attached.\n",
        .examples = {"weir remove eth0 limit any udp dport 53", "weir remove eth0 block @drop.txt",
                     "weir remove eth0 name admins"},
        .min_words = 2,
        .max_words = ANY_NUMBER,
        .run = run,
};
