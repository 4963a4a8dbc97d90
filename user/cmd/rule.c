/* limit, allow and block: the commands that add a rule. */
#include "cmd/guard.h"
#include "cmd/help.h"
#include "cmd/update.h"
#include "output/rules.h"
#include "policy/parse.h"

static void report(const struct update *update, const struct rule *rule,
                   const struct rule *replaced)
{
	struct json *json = update->call->json;

	update_report_begin(update);
	if (json) {
		rule_members(json, rule);
		rule_json(json, "replaced", update->rules_differ ? replaced : NULL);
	} else {
		print_rule(update->rules_differ ? "added" : "kept", rule);
		if (update->rules_differ && replaced)
			print_rule("replaced", replaced);
	}
	report_idle(json, &update->plan, rule);
	outcome_end(update->call);
}

static int parse(enum weir_verb verb, const struct invocation *call, struct arena *arena,
                 struct rule *rule, struct error *error)
{
	struct error ignored;

	if (!rule_parse_words(verb, call->words + 1, call->word_count - 1, arena, rule, error))
		return 0;
	if (!rule_parse_words(verb, call->words, call->word_count, arena, rule, &ignored))
		return bad_input(error,
		                 "the interface is missing: write \"weir %s DEV %.100s ...\"",
		                 call->command->name, call->words[0]);
	return -1;
}

static int add_rule(enum weir_verb verb, const struct invocation *call, struct error *error)
{
	SCOPED(arena_free) struct arena arena = {0};
	SCOPED_UPDATE struct update update = {.call = call};
	const struct rule *replaced;
	struct rule rule;

	if (parse(verb, call, &arena, &rule, error) < 0 ||
	    (!call->force && guard_empty_list(&rule, error) < 0) ||
	    update_begin(&update, error) < 0 ||
	    policy_add(update.current, &rule, &update.next, &replaced, error) < 0)
		return -1;
	update.rules_differ = !replaced || !rule_equal(&rule, replaced);
	update.cannot_block = verb == WEIR_LIMIT && (!replaced || replaced->verb == WEIR_LIMIT);
	if (update_commit(&update, error) < 0)
		return -1;

	const size_t index = replaced ? replaced - update.current->rules : update.current->count;

	report(&update, &update.next.rules[index], replaced);
	return 0;
}

static int run_limit(const struct invocation *call, struct error *error)
{
	return add_rule(WEIR_LIMIT, call, error);
}

static int run_allow(const struct invocation *call, struct error *error)
{
	return add_rule(WEIR_ALLOW, call, error);
}

static int run_block(const struct invocation *call, struct error *error)
{
	return add_rule(WEIR_BLOCK, call, error);
}

const struct command limit_command = {
        .name = "limit",
        .usage = "DEV MATCH RATE...",
        .summary = "hold each source to a rate",
        .help = "Give each source its own token bucket, and act on what exceeds it. The rule\n"
                "replaces the one with the same match or name. weir attaches itself if need be.\n"
                "\n"
                "  limit DEV MATCH [per /N[,/N6]] [RATE...] [total RATE...] [ACTION] [name NAME]\n"
                "\n" MATCH_HELP "RATE    AMOUNT [burst SIZE] [stepped]\n"
                "AMOUNT  packets (100pps, 50kpps, 10/min, 6/3s) or bits (10mbit, 1.5gbit)\n"
                "ACTION  drop (default) | mark N[/MASK] | dscp NAME|N | ecn | delay [TIME] |\n"
                "        ban TIME | monitor\n"
                "TIME    a number with ms, s, min, h or d\n"
                "\n"
                "A source is an IPv4 address or an IPv6 /64, unless \"per\" regroups them. "
                "\"total\"\n"
                "is one bucket for all that the rule covers. Of limits that differ only in WHO,\n"
                "the longest prefix wins. The default burst is 250 ms of the rate.\n",
        .examples = {"weir limit eth0 any 100mbit", "weir limit eth0 203.0.113.7 50pps burst 10",
                     "weir limit eth0 any udp dport 27015-27030 150pps",
                     "weir limit eth0 any tcp syn dport 22 10/min burst 20 ban 10min",
                     "weir limit eth0 any udp dport 53 per /24,/56 100pps monitor",
                     "weir limit wg0 to 10.8.0.0/24 25mbit total 1gbit delay"},
        .min_words = 2,
        .max_words = ANY_NUMBER,
        .run = run_limit,
};

const struct command allow_command = {
        .name = "allow",
        .usage = "DEV MATCH [name NAME]",
        .summary = "exempt traffic from blocks and limits",
        .help = "Pass what matches, whatever any block or limit says.\n\n" MATCH_HELP,
        .examples = {"weir allow eth0 198.51.100.4",
                     "weir allow eth0 10.0.0.0/8 tcp dport 22 name admins"},
        .min_words = 2,
        .max_words = ANY_NUMBER,
        .run = run_allow,
};

const struct command block_command = {
        .name = "block",
        .usage = "DEV MATCH [name NAME]",
        .summary = "drop all that matches",
        .help = "Drop what matches, unless an allow matches it too. Blocking the interface's\n"
                "whole subnet or the peer of an SSH session needs --force, and so does an empty\n"
                "list. Run the command again to read a list again.\n\n" MATCH_HELP,
        .examples = {"weir block eth0 203.0.113.0/24", "weir block eth0 @drop.txt",
                     "weir block eth0 any udp sport 1900,11211"},
        .min_words = 2,
        .max_words = ANY_NUMBER,
        .run = run_block,
};
