#include "cmd/command.h"
#include "cmd/device.h"
#include "cmd/focus.h"
#include "output/rules.h"

static int print_report(const struct invocation *call, const char *fault,
                        const struct report *report, const struct prefix *address,
                        struct error *error)
{
	char text[PREFIX_TEXT_SIZE];

	if (call->json) {
		json_begin_object(call->json, NULL);
		json_string(call->json, "interface", call->words[0]);
		json_string(call->json, "fault", *fault ? fault : NULL);
		if (report->focus)
			json_string(call->json, "address", prefix_format(address, text));
		if (report_json(report, call->json, error) < 0)
			return -1;
		json_end(call->json);
		return 0;
	}
	if (*fault)
		print_labelled("fault", "%s", fault);
	if (report->focus && report->focus->rule_count == 0) {
		printf("No rule governs %s.\n", prefix_format(address, text));
		return 0;
	}
	return report_tables(report, error);
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment attachment = {0};
	struct report report = {0};
	struct focus focus = {0};
	struct prefix address;
	const int is_ranking =
	        report_parse_top(call->words + 1, call->word_count - 1, &report.top, error);

	if (is_ranking < 0)
		return -1;
	if (!is_ranking && call->word_count > 2)
		return bad_usage(call, error);
	if ((!is_ranking && prefix_parse(call->words[1], &address, error) < 0) ||
	    open_readable(call->words[0], ACCESS_READ, &attachment, error) < 0)
		return -1;
	report.engine = attachment.engine;
	if (!is_ranking) {
		if (focus_on(attachment.engine, &address, &focus, error) < 0)
			return -1;
		report.focus = &focus;
	}
	return print_report(call, attachment.fault, &report, &address, error);
}

const struct command stats_command = {
        .name = "stats",
        .usage = "DEV [ADDR|top N|all]",
        .summary = "print counters, and the worst sources",
        .help = "Print the counters of the interface, of each rule, and of the 20, N or all\n"
                "sources with the most packets over their limit. With an address, print the rules\n"
                "that govern it and its buckets.\n"
                "\n"
                "TOKENS is what a bucket holds now (for a rule, its total), RETRY the wait until\n"
                "one more packet is within the limit, and BAN the time that a ban has left.\n",
        .examples = {"weir stats eth0", "weir stats eth0 203.0.113.7",
                     "weir stats eth0 all --json"},
        .min_words = 1,
        .max_words = 3,
        .run = run,
};
