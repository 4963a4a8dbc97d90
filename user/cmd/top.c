#include <sys/param.h>

#include "base/waiting.h"
#include "cmd/command.h"
#include "cmd/follow.h"
#include "cmd/options.h"
#include "output/report.h"
#include "top/draw.h"
#include "top/snapshot.h"

/* Rates need two readings; a person should not wait a whole interval for the first. */
#define FIRST_REFRESH_NS (250 * NS_PER_MS)

enum {
	OPTION_INTERVAL,
	OPTION_COUNT,
	OPTION_SORT,
	OPTION_FILTER,
	OPTION_ROWS,
	OPTION_BITS,
};

struct top {
	struct attachment attachment;
	struct sample sample;
	struct view view;
	uint64_t interval_ns;
	uint32_t count; /* of snapshots; 0 for no end */
	uint32_t rows;
};

static void top_close(struct top *top)
{
	sample_free(&top->sample);
	attachment_close(&top->attachment);
}

static int read_options(const struct invocation *call, struct top *top, struct error *error)
{
	const char *order = call->options[OPTION_SORT];
	const char *filter = call->options[OPTION_FILTER] ?: "";

	if (option_time(call, OPTION_INTERVAL, &top->interval_ns, error) ||
	    option_number(call, OPTION_COUNT, 1, &top->count, error) ||
	    option_number(call, OPTION_ROWS, 0, &top->rows, error) ||
	    (order && order_parse(order, &top->view.order, error)))
		return -1;
	if (snprintf(top->view.filter, FILTER_SIZE, "%s", filter) >= FILTER_SIZE)
		return bad_input(error, "--filter takes at most %d bytes", FILTER_SIZE - 1);
	return 0;
}

static bool limits_only_bits(const struct policy *policy)
{
	bool limits[WEIR_UNITS] = {0};

	for (const struct rule *rule = policy->rules; rule < policy->rules + policy->count; rule++)
		for (int unit = 0; unit < WEIR_UNITS; unit++)
			limits[unit] |= rule->own[unit].amount || rule->total[unit].amount;
	return limits[WEIR_BYTES] && !limits[WEIR_PACKETS];
}

static int refresh_sample(struct top *top, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment old = {0};
	const int followed = follow_attachment(&top->attachment, &old, error);

	if (followed < 0)
		return -1;
	if (followed == FOLLOWED_DETACH)
		return refused(error, "%s: weir is no longer attached", top->attachment.name);
	if (attachment_recheck(&top->attachment, error))
		return failed_in(error, "%s", top->attachment.name);
	return sample_take(&top->sample, top->attachment.engine, followed == FOLLOWED_CHANGE,
	                   error);
}

static int print_snapshots(struct top *top, struct json *json, struct error *error)
{
	for (uint64_t printed = 0; (!top->count || printed < top->count) && !fflush(stdout);
	     printed++) {
		const uint64_t due = top->sample.monotonic_ns + top->interval_ns;

		while (monotonic_ns() < due && !stop_requested())
			wait_briefly(due, -1);
		if (stop_requested())
			break;
		if (refresh_sample(top, error) ||
		    snapshot_print(&top->view, top->rows, json, error))
			return -1;
	}
	return 0;
}

static uint64_t next_refresh(const struct top *top, const struct screen *screen)
{
	if (screen->is_paused)
		return UINT64_MAX;
	return top->sample.monotonic_ns + (top->sample.history_count
	                                           ? top->interval_ns
	                                           : MIN(top->interval_ns, FIRST_REFRESH_NS));
}

static int show_screen(struct top *top, struct error *error)
{
	SCOPED(screen_close) struct screen screen = {.view = &top->view};

	if (screen_open(&screen, error) || draw_screen(&screen, error))
		return -1;
	while (!screen.is_done && !stop_requested()) {
		wait_briefly(next_refresh(top, &screen), STDIN_FILENO);

		const bool had_keys = screen_read_keys(&screen);
		const bool is_due = monotonic_ns() >= next_refresh(top, &screen);

		if ((is_due && refresh_sample(top, error)) ||
		    ((is_due || had_keys) && draw_screen(&screen, error)))
			return -1;
	}
	return 0;
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED(top_close)
	struct top top = {.view = {.attachment = &top.attachment, .sample = &top.sample},
	                  .interval_ns = NS_PER_S,
	                  .rows = REPORT_DEFAULT_TOP};

	if (read_options(call, &top, error) ||
	    open_readable(call->words[0], ACCESS_READ, &top.attachment, error) ||
	    sample_take(&top.sample, top.attachment.engine, true, error))
		return -1;
	if (call->options[OPTION_BITS] || limits_only_bits(engine_policy(top.attachment.engine)))
		top.view.unit = WEIR_BYTES;
	catch_stop_signals();
	if (call->json || top.count || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		return print_snapshots(&top, call->json, error);
	return show_screen(&top, error);
}

const struct command top_command = {
        .name = "top",
        .usage = "DEV",
        .summary = "watch rates and the worst sources, live",
        .help = "Show the interface's rates with their history, and for each source the rate that\n"
                "it offers, the rate within its limit, its drops, how full its bucket is, the ban\n"
                "that it has left and its rule. Keys: s sorts, / filters, u switches between\n"
                "packets and bits, p pauses, q quits.\n"
                "\n"
                "Without a terminal, or with --count or --json, it prints plain snapshots. KEY is\n"
                "excess (the default), offered, passed, drops, fill, ban or address.\n",
        .examples = {"weir top eth0", "weir top eth0 --filter 203.0.113.0/24 --sort drops",
                     "weir top eth0 --count 1 --json"},
        .min_words = 1,
        .max_words = 1,
        .options =
                {
                        [OPTION_INTERVAL] = {"interval", "TIME", "between refreshes (1s)"},
                        [OPTION_COUNT] = {"count", "N", "print N snapshots and stop"},
                        [OPTION_SORT] = {"sort", "KEY", "the order of the sources"},
                        [OPTION_FILTER] = {"filter", "TEXT",
                                           "a prefix, or part of an address or rule"},
                        [OPTION_ROWS] = {"rows", "N", "sources in a snapshot (20)"},
                        [OPTION_BITS] = {"bits", NULL, "show bit rates, not packet rates"},
                },
        .run = run,
};
