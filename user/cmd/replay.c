#include <string.h>

#include "base/waiting.h"
#include "cmd/check.h"
#include "cmd/command.h"
#include "cmd/options.h"
#include "output/format.h"
#include "output/report.h"
#include "policy/keywords.h"
#include "replay/outcome.h"

#define LEAST_MTU 576
#define PROGRESS_NS (100 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

enum {
	OPTION_WRITE,
	OPTION_LOCAL,
	OPTION_REMOTE,
	OPTION_DIRECTION,
	OPTION_IFINDEX,
	OPTION_MTU,
};

static void show_progress(const char *stage, const struct capture *capture)
{
	static uint64_t shown_ns;
	const double share = capture_progress(capture);

	if (monotonic_ns() - shown_ns < PROGRESS_NS)
		return;
	shown_ns = monotonic_ns();
	fprintf(stderr, ERASE_LINE "%s: %s packets", stage,
	        format_count(capture->packets_read).text);
	if (share >= 0)
		fprintf(stderr, ", %d%%", (int)(share * 100));
	fflush(stderr);
}

static int read_direction(const char *word, struct sides *sides, struct error *error)
{
	const int direction = keyword_value(direction_keywords, word);

	if (direction < 0)
		return bad_input(error, "--direction is \"in\" or \"out\", not \"%.100s\"", word);
	sides->otherwise = direction;
	return 0;
}

static int read_sides(const struct invocation *call, struct sides *sides, struct error *error)
{
	const char *local = call->options[OPTION_LOCAL];
	const char *remote = call->options[OPTION_REMOTE];
	const char *direction = call->options[OPTION_DIRECTION];

	sides->is_stated = local || remote || direction;
	if (local && ends_parse(local, &sides->local, error))
		return failed_in(error, "--local");
	if (remote && ends_parse(remote, &sides->remote, error))
		return failed_in(error, "--remote");
	return direction ? read_direction(direction, sides, error) : 0;
}

static int read_options(const struct invocation *call, struct replay *replay, struct error *error)
{
	if (!strcmp(call->words[0], "-") && !strcmp(call->words[1], "-"))
		return bad_input(error, "the policy and the capture cannot both be standard input");
	if (read_sides(call, &replay->sides, error) ||
	    option_number(call, OPTION_IFINDEX, 1, &replay->ifindex, error) ||
	    option_number(call, OPTION_MTU, LEAST_MTU, &replay->mtu, error))
		return -1;
	replay->survivors_path = call->dry_run ? NULL : call->options[OPTION_WRITE];
	replay->on_progress = isatty(STDERR_FILENO) ? show_progress : NULL;
	return 0;
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED(policy_free) struct policy policy = {0};
	SCOPED(plan_free) struct plan plan = {0};
	SCOPED(replay_close) struct replay replay = {.sides.plan = &plan, .mtu = DEFAULT_MTU};
	size_t top;
	int result = report_parse_top(call->words + 2, call->word_count - 2, &top, error);

	if (result <= 0)
		return result ? -1 : bad_usage(call, error);
	if (read_options(call, &replay, error) ||
	    read_and_plan(call->words[0], &policy, NULL, &plan, error))
		return -1;
	result = replay_run(&replay, call->words[1], call->words[0], error);
	if (replay.on_progress) {
		fputs(ERASE_LINE, stderr);
		fflush(stderr);
	}
	return result ?: outcome_print(&replay, top, call->json, error);
}

const struct command replay_command = {
        .name = "replay",
        .usage = "FILE PCAP [top N|all]",
        .summary = "try a policy on a capture",
        .help = "Run a pcap or pcapng capture through the policy's real program, on the capture's\n"
                "own clock and touching no interface. Report as \"stats\" does, with the smallest\n"
                "burst that would have passed 99% of each rule's sources, and all of them.\n"
                "\n"
                "A capture from \"tcpdump -i any\" records each packet's direction. For others it\n"
                "is inferred, unless --local, --remote or --direction is given. LIST is\n"
                "addresses, prefixes and MAC addresses, with commas between them.\n",
        .examples = {"weir replay eth0.conf monday.pcap",
                     "weir replay eth0.conf monday.pcap --write survivors.pcap",
                     "weir replay wg0.conf wg0.pcap --remote 10.8.0.0/24"},
        .min_words = 2,
        .max_words = 4,
        .options =
                {
                        [OPTION_WRITE] = {"write", "PCAP", "save the packets that are not dropped"},
                        [OPTION_LOCAL] = {"local", "LIST", "what these send goes out"},
                        [OPTION_REMOTE] = {"remote", "LIST", "what these send comes in"},
                        [OPTION_DIRECTION] = {"direction", "in|out", "of all other packets"},
                        [OPTION_IFINDEX] = {"ifindex", "N",
                                            "take one interface of an \"any\" capture"},
                        [OPTION_MTU] = {"mtu", "N", "count longer TCP packets by segment (1500)"},
                },
        .run = run,
};
