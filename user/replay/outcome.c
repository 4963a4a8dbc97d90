#include "replay/outcome.h"

#include "output/format.h"
#include "output/report.h"
#include "output/text.h"
#include "policy/format.h"

static const char *const unit_names[] = {[WEIR_PACKETS] = "packets", [WEIR_BYTES] = "bytes"};

static uint32_t inferred_hosts(const struct replay *replay)
{
	return replay->sides.is_stated ? 0 : replay->sides.local.prefix_count;
}

static void print_note(uint64_t count, const char *text)
{
	if (count)
		printf("%s packet%s %s\n", format_count(count).text, plural(count), text);
}

static void print_notes(const struct replay *replay)
{
	const struct replay_summary *summary = &replay->summary;
	char address[PREFIX_TEXT_SIZE];

	if (replay->capture.truncated)
		puts("The capture is truncated: this covers the packets before the cut.");
	for (uint32_t i = 0; i < inferred_hosts(replay); i++)
		printf("%s was taken to be the local host; if it is not, give --local.\n",
		       prefix_format(&replay->sides.local.prefixes[i], address));
	if (summary->spans_interfaces)
		puts("It spans several interfaces, which count as one here; --ifindex picks one.");
	print_note(summary->elsewhere, "skipped: on other interfaces.");
	print_note(summary->repeated, "skipped: seen again on a bridge, bond or VLAN device.");
	print_note(summary->segmented, "counted by segment: TCP above the MTU; see --mtu.");
	print_note(summary->cut, "cut off before the ports or flags; capture with -s 128.");
	print_note(summary->out_of_order, "out of order: replayed at the latest time so far.");
	if (replay->survivors_path) {
		printf("%s packet%s written to ", format_count(replay->survivors.count).text,
		       plural(replay->survivors.count));
		text_print(stdout, replay->survivors_path);
		putchar('\n');
	}
}

static void print_capture(const struct replay *replay)
{
	const struct replay_summary *summary = &replay->summary;
	const uint64_t packets = replay->capture.packets_read;

	text_print(stdout, replay->capture.name);
	printf(": %s packet%s in %s, %s in and %s out\n", format_count(packets).text,
	       plural(packets), format_duration(summary->last_ns - summary->first_ns).text,
	       format_count(summary->packets[WEIR_IN]).text,
	       format_count(summary->packets[WEIR_OUT]).text);
	print_notes(replay);
	putchar('\n');
}

/* In the words that `burst` takes. */
static void burst_cell(struct table *table, const char *caveat, uint64_t burst, enum weir_unit unit)
{
	char number[QUANTITY_TEXT_SIZE];
	char text[2 * QUANTITY_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s%s", caveat, burst_format(burst, unit, number));
	table_cell(table, text);
}

static void add_own_row(struct table *table, const struct burst_advice *advice, enum weir_unit unit)
{
	const char *about = advice->is_sampled ? "~" : "";
	char text[QUANTITY_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s%s", about, format_count(advice->sources).text);
	table_row(table);
	table_cell(table, text);
	burst_cell(table, about, advice->for_most[unit], unit);
	burst_cell(table, advice->is_lower_bound ? ">=" : "", advice->for_all[unit], unit);
}

static void add_total_row(struct table *table, const struct burst_advice *advice,
                          enum weir_unit unit)
{
	table_row(table);
	table_cell(table, "total");
	table_cell(table, "-");
	burst_cell(table, "", advice->for_total[unit], unit);
}

static size_t add_rule_rows(struct table *table, const struct rule *rule,
                            const struct burst_advice *advice)
{
	char text[RULE_TEXT_SIZE];
	size_t rows = 0;

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		if (advice->for_all[unit]) {
			add_own_row(table, advice, unit);
			table_cell(table, rule_format(rule, RULE_SHOWN, text));
			rows++;
		}
		if (advice->for_total[unit]) {
			add_total_row(table, advice, unit);
			table_cell(table, rule_format(rule, RULE_SHOWN, text));
			rows++;
		}
	}
	return rows;
}

static int print_bursts(const struct replay *replay, struct error *error)
{
	const struct policy *policy = replay->sides.plan->policy;
	SCOPED_TABLE struct table table = {0};
	size_t rows = 0;

	table_column(&table, "SOURCES", COLUMN_RIGHT);
	table_column(&table, "99%", COLUMN_RIGHT);
	table_column(&table, "ALL", COLUMN_RIGHT);
	table_column(&table, "RULE", COLUMN_WRAP);
	for (uint32_t i = 0; i < policy->count; i++) {
		const struct burst_advice advice = sizing_advice(replay->sizing, i);

		rows += add_rule_rows(&table, &policy->rules[i], &advice);
	}
	if (!rows)
		return 0;
	puts("\nThe smallest burst that would have passed 99% of the sources, and all of them:");
	return table_print(&table, error);
}

static void bursts_json(struct json *json, uint32_t rule, const void *sizing)
{
	const struct burst_advice advice = sizing_advice(sizing, rule);

	json_begin_object(json, "smallest_burst");
	json_integer(json, "sources", advice.sources);
	json_boolean(json, "sampled", advice.is_sampled);
	json_boolean(json, "lower_bound", advice.is_lower_bound);
	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		if (!advice.for_all[unit] && !advice.for_total[unit])
			continue;
		json_begin_object(json, unit_names[unit]);
		if (advice.for_all[unit]) {
			json_integer(json, "p99", advice.for_most[unit]);
			json_integer(json, "all", advice.for_all[unit]);
		}
		if (advice.for_total[unit])
			json_integer(json, "total", advice.for_total[unit]);
		json_end(json);
	}
	json_end(json);
}

static void capture_json(const struct replay *replay, struct json *json)
{
	const struct replay_summary *summary = &replay->summary;
	char address[PREFIX_TEXT_SIZE];

	json_begin_object(json, "capture");
	json_string(json, "file", replay->capture.name);
	json_integer(json, "packets", replay->capture.packets_read);
	json_boolean(json, "truncated", replay->capture.truncated);
	json_number(json, "seconds", (double)(summary->last_ns - summary->first_ns) / NS_PER_S);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		json_integer(json, direction_name(direction), summary->packets[direction]);
	json_begin_array(json, "inferred_local");
	for (uint32_t i = 0; i < inferred_hosts(replay); i++)
		json_string(json, NULL, prefix_format(&replay->sides.local.prefixes[i], address));
	json_end(json);
	json_boolean(json, "spans_interfaces", summary->spans_interfaces);
	json_integer(json, "on_other_interfaces", summary->elsewhere);
	json_integer(json, "repeated", summary->repeated);
	json_integer(json, "segmented", summary->segmented);
	json_integer(json, "cut_short", summary->cut);
	json_integer(json, "out_of_order", summary->out_of_order);
	if (replay->survivors_path)
		json_integer(json, "written", replay->survivors.count);
	json_end(json);
}

int outcome_print(const struct replay *replay, size_t top, struct json *json, struct error *error)
{
	const struct rule_extension bursts = {.members = bursts_json, .context = replay->sizing};
	const struct report report = {
	        .engine = replay->runner.engine, .top = top, .extension = json ? &bursts : NULL};

	if (!json) {
		print_capture(replay);
		return report_tables(&report, error) ?: print_bursts(replay, error);
	}
	json_begin_object(json, NULL);
	json_string(json, "interface", replay->capture.name);
	capture_json(replay, json);
	if (report_json(&report, json, error))
		return -1;
	json_end(json);
	return 0;
}
