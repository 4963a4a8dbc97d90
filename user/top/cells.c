#include "top/cells.h"

#include <string.h>

#include "output/counters.h"
#include "output/hook.h"

const char *const cell_headings[CELLS] = {
        [CELL_SOURCE] = "SOURCE", [CELL_OFFERED] = "OFFERED", [CELL_PASSED] = "PASSED",
        [CELL_DROPS] = "DROPS",   [CELL_FILL] = "FILL",       [CELL_BAN] = "BAN",
        [CELL_RULE] = "RULE",
};

struct figure format_rate(double rate, enum weir_unit unit)
{
	return unit == WEIR_BYTES ? format_scaled(rate * 8, "bit") : format_scaled(rate, "pps");
}

/* Room is short: a name stands for its rule, and words that go without saying are left out. */
static const char *short_rule(const struct rule *rule, char buffer[RULE_TEXT_SIZE])
{
	static const char *const openings[] = {"limit in from ", "limit "};

	if (rule->name)
		return rule->name;
	rule_format(rule, RULE_SAVED, buffer);
	for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
		if (!strncmp(buffer, openings[i], strlen(openings[i])))
			return buffer + strlen(openings[i]);
	return buffer;
}

static struct figure figure_of(const struct row *row, enum cell cell, enum weir_unit unit)
{
	struct figure fill = {"-"};

	switch (cell) {
	case CELL_OFFERED:
		return format_rate(row->offered[unit], unit);
	case CELL_PASSED:
		return format_rate(row->passed[unit], unit);
	case CELL_DROPS:
		return format_scaled((double)row->drops, "");
	case CELL_BAN:
		return format_wait(row->ban_left_ns);
	default:
		if (row->kind != ROW_BLOCK)
			snprintf(fill.text, sizeof(fill.text), "%d%%", (int)(row->fill * 100));
		return fill;
	}
}

const char *cell_text(const struct view *view, const struct row *row, enum cell cell,
                      char buffer[RULE_TEXT_SIZE])
{
	if (cell == CELL_RULE)
		return short_rule(view_rule(view, row), buffer);
	if (cell == CELL_SOURCE && row->kind != ROW_SOURCE)
		return row->kind == ROW_BLOCK ? "(blocked)" : "(total)";
	if (cell == CELL_SOURCE)
		return prefix_format(&row->address, buffer);
	snprintf(buffer, RULE_TEXT_SIZE, "%s", figure_of(row, cell, view->unit).text);
	return buffer;
}

char *title_line(const struct view *view, char line[LINE_SIZE])
{
	const struct attachment *attachment = view->attachment;
	const struct interface_reading *interface = &view->sample->interface;
	const uint32_t rules = engine_policy(attachment->engine)->count;

	snprintf(line, LINE_SIZE, "%s: %s, %s rule%s, %s of %s sources", attachment->name,
	         hook_name(attachment->hook), format_count(rules).text, plural(rules),
	         format_count(interface->table_used).text,
	         format_count(interface->table_size).text);
	return line;
}

char *rates_line(const struct view *view, enum weir_direction direction, char line[LINE_SIZE])
{
	static const enum weir_verdict verdicts[] = {WEIR_PASSED, WEIR_DROPPED, WEIR_MARKED,
	                                             WEIR_DELAYED, WEIR_MONITORED};
	const struct weir_tally *tally = &view->sample->interface.tally[direction];
	int length = snprintf(line, LINE_SIZE, "%-3s", direction_name(direction));

	if (direction == WEIR_OUT && !tally_total(tally).packets)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(verdicts); i++) {
		const double *rate = view->sample->rates[direction].of[verdicts[i]];
		char *end = line + length;

		if (verdicts[i] == WEIR_PASSED || verdicts[i] == WEIR_DROPPED)
			length += snprintf(end, LINE_SIZE - length, "  %s %s %s",
			                   verdict_name(verdicts[i]),
			                   format_rate(rate[WEIR_PACKETS], WEIR_PACKETS).text,
			                   format_rate(rate[WEIR_BYTES], WEIR_BYTES).text);
		else if (rate[WEIR_PACKETS] > 0)
			length += snprintf(end, LINE_SIZE - length, "  %s %s",
			                   verdict_name(verdicts[i]),
			                   format_rate(rate[view->unit], view->unit).text);
	}
	return line;
}
