#include "output/counters.h"
#include "output/ranking.h"
#include "output/report.h"
#include "output/rules.h"
#include "policy/format.h"

/* The text of each rule is quoted once, however many sources it has. */
struct writer {
	const struct report *report;
	const struct policy *policy;
	struct json *json;
	char **quoted_rules;
};

static void writer_free(struct writer *writer)
{
	for (uint32_t rule = 0; writer->quoted_rules && rule < writer->policy->count; rule++)
		free(writer->quoted_rules[rule]);
	free(writer->quoted_rules);
}

static void write_interface(struct json *json, const struct engine *engine)
{
	struct interface_reading reading;
	struct weir_tally both = {0};

	engine_read_interface(engine, &reading);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		tally_add(&both, &reading.tally[direction]);
	tally_json(json, &both);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		json_begin_object(json, direction_name(direction));
		tally_json(json, &reading.tally[direction]);
		json_end(json);
	}
	table_use_json(json, &reading);
	json_integer(json, "malformed_packets", reading.malformed_packets);
	json_integer(json, "bans", reading.bans);
}

static void write_rule(const struct writer *writer, uint32_t index)
{
	const struct rule_extension *extension = writer->report->extension;
	const struct rule *rule = &writer->policy->rules[index];
	struct json *json = writer->json;
	struct rule_reading reading;

	engine_read_rule(writer->report->engine, index, &reading);
	json_begin_object(json, NULL);
	rule_members(json, rule);
	tally_json(json, &reading.tally);
	if (has_rate(rule->total)) {
		json_begin_object(json, "total");
		level_json(json, rule->total, &reading.total);
		json_end(json);
	}
	if (extension)
		extension->members(json, index, extension->context);
	json_end(json);
}

static void write_rules(const struct writer *writer)
{
	const struct focus *focus = writer->report->focus;
	const size_t count = focus ? focus->rule_count : writer->policy->count;

	json_begin_array(writer->json, "rules");
	for (uint32_t i = 0; i < count; i++)
		write_rule(writer, focus ? focus->rules[i] : i);
	json_end(writer->json);
}

static void write_source(const struct source_reading *source, void *context)
{
	const struct writer *writer = context;
	const struct rule *rule = &writer->policy->rules[source->rule];
	char **quoted_rule = &writer->quoted_rules[source->rule];
	struct json *json = writer->json;
	char text[RULE_TEXT_SIZE];

	if (!*quoted_rule)
		*quoted_rule = json_quote(rule_format(rule, RULE_SAVED, text));
	json_begin_object(json, NULL);
	json_string(json, "address", prefix_format(&source->address, text));
	json_quoted(json, "rule", *quoted_rule);
	tally_json(json, &source->tally);
	level_json(json, rule->own, &source->level);
	json_integer(json, "ban_left_ms", ms_from_ns(source->ban_left_ns));
	json_end(json);
}

static void write_rows(struct writer *writer, const struct source_reading *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		write_source(&rows[i], writer);
}

static int write_sources(struct writer *writer, struct error *error)
{
	const struct report *report = writer->report;
	SCOPED(ranking_free) struct ranking worst = {.limit = report->top};

	if (report->focus) {
		write_rows(writer, report->focus->sources, report->focus->source_count);
		return 0;
	}
	if (report->top == REPORT_ALL)
		return engine_read_sources(report->engine, write_source, writer, error);
	if (report->top && rank_sources(report->engine, &worst, error) < 0)
		return -1;
	write_rows(writer, worst.at, worst.count);
	return 0;
}

int report_json(const struct report *report, struct json *json, struct error *error)
{
	const struct policy *policy = engine_policy(report->engine);
	SCOPED(writer_free)
	struct writer writer = {
	        .report = report,
	        .policy = policy,
	        .json = json,
	        .quoted_rules = calloc(policy->count + 1, sizeof(char *)),
	};

	if (!writer.quoted_rules)
		return out_of_memory(error);
	write_interface(json, report->engine);
	write_rules(&writer);
	json_begin_array(json, "sources");
	if (write_sources(&writer, error) < 0)
		return -1;
	json_end(json);
	return 0;
}
