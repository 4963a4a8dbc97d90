#include "cmd/update.h"
#include "kernel/readings.h"
#include "output/format.h"
#include "output/rules.h"

static int run(const struct invocation *call, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment attachment = {0};
	char text[PREFIX_TEXT_SIZE];
	struct prefix address;

	if (prefix_parse(call->words[1], &address, error) < 0 ||
	    open_readable(call->words[0], access_to_change(call->dry_run), &attachment, error) < 0)
		return -1;

	const int lifted = engine_unban(attachment.engine, &address, call->dry_run, error);

	if (lifted < 0)
		return -1;
	attachment_unlock(&attachment);
	prefix_format(&address, text);
	outcome_begin(call, lifted > 0);
	if (call->json) {
		json_string(call->json, "address", text);
		json_integer(call->json, "lifted", lifted);
	} else if (lifted) {
		print_labelled("lifted", "%s ban%s on %s", format_count(lifted).text,
		               plural(lifted), text);
	} else {
		printf("%s is not banned\n", text);
	}
	outcome_end(call);
	return 0;
}

const struct command unban_command = {
        .name = "unban",
        .usage = "DEV ADDR",
        .summary = "lift the bans on a source",
        .help = "Lift the bans on an address, or on every source in a prefix, and refill their\n"
                "buckets. A source that exceeds its limit again is banned again.\n",
        .examples = {"weir unban eth0 203.0.113.7", "weir unban eth0 0.0.0.0/0"},
        .min_words = 2,
        .max_words = 2,
        .run = run,
};
