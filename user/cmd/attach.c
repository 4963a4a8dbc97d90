#include "cmd/update.h"
#include "output/hook.h"
#include "policy/parse.h"

static int parse(const struct invocation *call, struct settings *settings, struct error *error)
{
	return settings_parse(call->words + 1, call->word_count - 1, settings, error);
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED_UPDATE struct update update = {.call = call};

	/* The first reading finds a mistake before any privilege is needed. */
	if (parse(call, &DEFAULT_SETTINGS, error) < 0 || update_begin(&update, error) < 0 ||
	    policy_copy(update.current, &update.next, error) < 0 ||
	    parse(call, &update.next.settings, error) < 0 || update_commit(&update, error) < 0)
		return -1;
	update_report_begin(&update);
	if (!call->json && !update.committed)
		print_hook("kept", &update.attachment);
	outcome_end(call);
	return 0;
}

const struct command attach_command = {
        .name = "attach",
        .usage = "DEV [SETTING...]",
        .summary = "attach, or change the hook or the table size",
        .help = "Attach to an interface, or change these settings and keep the rules. With none,\n"
                "it mends whatever \"weir show\" reports. A rule attaches weir by itself.\n"
                "\n"
                "mode auto|xdp|tc  the ingress hook; auto takes native XDP where that is a gain\n"
                "sources N         room in the bucket table (262144); a new size refills all\n",
        .examples = {"weir attach eth0 mode tc", "weir attach eth0 sources 1000000"},
        .min_words = 1,
        .max_words = ANY_NUMBER,
        .run = run,
};
