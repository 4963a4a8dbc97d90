#include "base/waiting.h"
#include "cmd/command.h"
#include "cmd/follow.h"
#include "kernel/readings.h"
#include "output/event_log.h"

#define POLL_NS (100 * NS_PER_MS)
#define LOST_REPORT_NS NS_PER_S

struct watch {
	struct json *json;
	struct attachment attachment;
	const struct engine *earlier; /* for rules that the latest change removed, or NULL */
	struct event_listener *listener;
	uint64_t lost_counter; /* the kernel's, when it was last read */
	uint64_t lost_so_far;
	uint64_t lost_read_ns;
};

static void watch_close(struct watch *watch)
{
	events_close(&watch->listener);
	attachment_close(&watch->attachment);
}

static const struct rule *find_rule(const struct engine *engine, const struct event *event)
{
	const uint32_t index = engine ? engine_rule_of_event(engine, event) : NO_RULE;

	return index == NO_RULE ? NULL : &engine_policy(engine)->rules[index];
}

static void on_event(const struct event *event, void *context)
{
	const struct watch *watch = context;

	log_event(watch->json, watch->attachment.name, event,
	          find_rule(watch->attachment.engine, event) ?: find_rule(watch->earlier, event));
}

static uint64_t read_lost(struct watch *watch)
{
	const uint64_t before = watch->lost_counter;
	struct interface_reading reading;

	engine_read_interface(watch->attachment.engine, &reading);
	watch->lost_counter = reading.lost_events;
	watch->lost_read_ns = monotonic_ns();
	return reading.lost_events - before;
}

static void report_lost(struct watch *watch)
{
	const uint64_t count = read_lost(watch);

	watch->lost_so_far += count;
	if (count)
		log_lost(watch->json, watch->attachment.name, count, watch->lost_so_far);
}

static int start_listening(struct watch *watch, struct error *error)
{
	events_close(&watch->listener);
	if (events_listen(watch->attachment.engine, &watch->listener, error))
		return failed_in(error, "%s", watch->attachment.name);
	read_lost(watch);
	return 0;
}

/* Returns an enum followed, or -1. */
static int poll_once(struct watch *watch, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment old = {0};
	const int followed = follow_attachment(&watch->attachment, &old, error);

	if (followed < 0)
		return -1;
	if (!events_come_from(watch->listener, watch->attachment.engine) &&
	    start_listening(watch, error))
		return -1;
	watch->earlier = old.engine;

	const int drained = events_drain(watch->listener, on_event, watch, error);

	watch->earlier = NULL;
	return drained < 0 ? -1 : followed;
}

static int run(const struct invocation *call, struct error *error)
{
	SCOPED(watch_close) struct watch watch = {.json = call->json};
	int followed = FOLLOWED_SAME;

	if (open_readable(call->words[0], ACCESS_READ, &watch.attachment, error) ||
	    start_listening(&watch, error))
		return -1;
	catch_stop_signals();
	log_notice(watch.json, watch.attachment.name, "listening");
	while (!fflush(stdout) && !stop_requested() && followed != FOLLOWED_DETACH) {
		wait_briefly(monotonic_ns() + POLL_NS, -1);
		followed = poll_once(&watch, error);
		if (followed < 0)
			return -1;
		if (followed != FOLLOWED_SAME || stop_requested() ||
		    monotonic_ns() - watch.lost_read_ns >= LOST_REPORT_NS)
			report_lost(&watch);
		if (followed != FOLLOWED_SAME)
			log_notice(watch.json, watch.attachment.name,
			           followed == FOLLOWED_CHANGE ? "changed" : "detached");
	}
	return 0;
}

const struct command events_command = {
        .name = "events",
        .usage = "DEV",
        .summary = "log sources as they go over their limit",
        .help = "Print a line when a source starts to exceed its limit, is banned, or finds the\n"
                "table full. Events are rationed, and a \"lost\" line counts those left out. It\n"
                "follows changes of policy, and ends when weir is detached. An interface can have\n"
                "one such reader at a time.\n",
        .examples = {"weir events eth0", "weir events eth0 --json | jq -r .address"},
        .min_words = 1,
        .max_words = 1,
        .run = run,
};
