#include "output/event_log.h"

#include "base/waiting.h"
#include "output/text.h"
#include "output/timestamp.h"
#include "policy/format.h"

static void begin_line(struct json *json, uint64_t time_ns, const char *device, const char *kind)
{
	if (!json) {
		printf("%s ", format_timestamp(time_ns).text);
		text_print(stdout, device);
		printf(" %s", kind);
		return;
	}
	json_begin_object(json, NULL);
	json_string(json, "time", format_timestamp(time_ns).text);
	json_string(json, "interface", device);
	json_string(json, "event", kind);
}

static void end_line(struct json *json)
{
	if (json)
		json_end(json);
	else
		putchar('\n');
}

void log_event(struct json *json, const char *device, const struct event *event,
               const struct rule *rule)
{
	static const char *const kinds[] = {[EVENT_EXCEEDED] = "exceeded",
	                                    [EVENT_BANNED] = "banned",
	                                    [EVENT_TABLE_FULL] = "table-full"};
	char address[PREFIX_TEXT_SIZE];
	char buffer[RULE_TEXT_SIZE];
	const char *words = rule ? rule_format(rule, RULE_SAVED, buffer) : NULL;

	prefix_format(&event->address, address);
	begin_line(json, event->unix_ns, device, kinds[event->kind]);
	if (json) {
		json_string(json, "address", address);
		json_string(json, "rule", words);
		if (rule && event->kind == EVENT_BANNED)
			json_integer(json, "ban_ms", ms_from_ns(rule->action.time_ns));
	} else {
		printf(" %s %s", address, words ?: "(a rule since removed)");
	}
	end_line(json);
}

void log_lost(struct json *json, const char *device, uint64_t count, uint64_t so_far)
{
	begin_line(json, unix_ns(), device, "lost");
	if (json) {
		json_integer(json, "count", count);
		json_integer(json, "total", so_far);
	} else {
		printf(" %s event%s, %s so far", format_count(count).text, plural(count),
		       format_count(so_far).text);
	}
	end_line(json);
}

void log_notice(struct json *json, const char *device, const char *kind)
{
	begin_line(json, unix_ns(), device, kind);
	end_line(json);
}
