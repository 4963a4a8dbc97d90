#include "cmd/update.h"
#include "output/rules.h"
#include "output/text.h"

static int run(const struct invocation *call, struct error *error)
{
	const char *device = call->words[0];
	const int was_attached = attachment_detach(device, call->dry_run, error);

	if (was_attached < 0)
		return -1;
	outcome_begin(call, was_attached);
	if (!call->json && was_attached) {
		print_labelled("detached", "%s", device);
	} else if (!call->json) {
		text_print(stdout, device);
		puts(": weir was not attached");
	}
	outcome_end(call);
	return 0;
}

const struct command detach_command = {
        .name = "detach",
        .usage = "DEV",
        .summary = "leave the interface as it was found",
        .help = "Take weir off an interface, with its rules and counters. It is no error if weir\n"
                "is not attached. \"weir save\" first keeps the rules.\n",
        .examples = {"weir detach eth0"},
        .min_words = 1,
        .max_words = 1,
        .run = run,
};
