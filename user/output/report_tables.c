#include <sys/param.h>

#include "output/counters.h"
#include "output/ranking.h"
#include "output/report.h"
#include "policy/format.h"
#include "policy/keywords.h"
#include "policy/quantity.h"

/* Past this many rules, only the busiest are listed. */
#define MAX_RULES_LISTED 100

int report_parse_top(char *const *words, size_t count, size_t *top, struct error *error)
{
	uint32_t number;

	if (count == 0 || (count == 1 && is_keyword(words[0], "all"))) {
		*top = count ? REPORT_ALL : REPORT_DEFAULT_TOP;
		return 1;
	}
	if (!is_keyword(words[0], "top"))
		return 0;
	if (count != 2 || !number_scan(words[1], UINT32_MAX, &number))
		return bad_input(error, "\"top\" needs a number of sources, such as \"top 50\"");
	*top = number;
	return 1;
}

static int print_interface(const struct engine *engine, struct error *error)
{
	SCOPED_TABLE struct table table = {0};
	struct interface_reading reading;

	engine_read_interface(engine, &reading);
	table_column(&table, "DIRECTION", 0);
	tally_columns(&table);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		if (direction == WEIR_OUT && !tally_total(&reading.tally[direction]).packets)
			continue;
		table_row(&table);
		table_cell(&table, direction_name(direction));
		tally_cells(&table, &reading.tally[direction]);
	}
	if (table_print(&table, error) < 0)
		return -1;
	putchar('\n');
	puts(format_table_use(&reading).text);
	if (reading.malformed_packets)
		printf("%s malformed packet%s dropped\n",
		       format_count(reading.malformed_packets).text,
		       plural(reading.malformed_packets));
	if (reading.bans)
		printf("%s ban%s so far\n", format_count(reading.bans).text, plural(reading.bans));
	return 0;
}

static void add_rule(struct table *table, const struct report *report, uint32_t index)
{
	const struct rule *rule = &engine_policy(report->engine)->rules[index];
	struct rule_reading reading;
	char text[RULE_TEXT_SIZE];

	engine_read_rule(report->engine, index, &reading);
	table_row(table);
	table_cell(table, format_rule_number(index).text);
	tally_cells(table, &reading.tally);
	table_cell(table,
	           has_rate(rule->total) ? format_tokens(rule->total, &reading.total).text : "-");
	table_cell(table, rule_format(rule, RULE_SHOWN, text));
}

/* `listed` has a flag for each rule. */
static int print_rules(const struct report *report, const bool *listed, struct error *error)
{
	const uint32_t count = engine_policy(report->engine)->count;
	SCOPED_TABLE struct table table = {0};
	uint32_t left_out = 0;

	table_column(&table, "", 0);
	tally_columns(&table);
	table_column(&table, "TOKENS", COLUMN_RIGHT | COLUMN_OPTIONAL);
	table_column(&table, "RULE", COLUMN_WRAP);
	for (uint32_t rule = 0; rule < count; rule++) {
		if (listed[rule])
			add_rule(&table, report, rule);
		else
			left_out++;
	}
	if (table_print(&table, error) < 0)
		return -1;
	if (left_out && !report->focus)
		printf("and %s quieter rule%s; \"all\" lists them\n", format_count(left_out).text,
		       plural(left_out));
	return 0;
}

static int print_sources(const struct policy *policy, const struct source_reading *sources,
                         size_t count, struct error *error)
{
	SCOPED_TABLE struct table table = {0};
	char address[PREFIX_TEXT_SIZE];

	if (count == 0)
		return 0;
	table_column(&table, "SOURCE", 0);
	table_column(&table, "RULE", 0);
	tally_columns(&table);
	table_column(&table, "TOKENS", COLUMN_RIGHT);
	table_column(&table, "RETRY", COLUMN_RIGHT);
	table_column(&table, "BAN", COLUMN_RIGHT | COLUMN_OPTIONAL);
	for (const struct source_reading *source = sources; source < sources + count; source++) {
		table_row(&table);
		table_cell(&table, prefix_format(&source->address, address));
		table_cell(&table, format_rule_number(source->rule).text);
		tally_cells(&table, &source->tally);
		table_cell(&table,
		           format_tokens(policy->rules[source->rule].own, &source->level).text);
		table_cell(&table, format_wait(source->level.retry_after_ns).text);
		table_cell(&table, format_wait(source->ban_left_ns).text);
	}
	putchar('\n');
	return table_print(&table, error);
}

static void list_rules_of(const struct ranking *ranking, bool *listed)
{
	for (size_t i = 0; i < ranking->count; i++)
		listed[ranking->at[i].rule] = true;
}

static int list_busiest_rules(const struct report *report, bool *listed, struct error *error)
{
	const uint32_t count = engine_policy(report->engine)->count;
	SCOPED(ranking_free)
	struct ranking busiest = {
	        .limit = count > MAX_RULES_LISTED ? MAX(report->top, REPORT_DEFAULT_TOP) : count};

	for (uint32_t rule = 0; rule < count; rule++) {
		struct rule_reading reading;

		engine_read_rule(report->engine, rule, &reading);
		ranking_offer(&(struct source_reading){.rule = rule, .tally = reading.tally},
		              &busiest);
	}
	if (ranking_finish(&busiest, error) < 0)
		return -1;
	list_rules_of(&busiest, listed);
	return 0;
}

static int print_worst(const struct report *report, bool *listed, struct error *error)
{
	const struct policy *policy = engine_policy(report->engine);
	SCOPED(ranking_free) struct ranking worst = {.limit = report->top};

	if ((report->top && rank_sources(report->engine, &worst, error) < 0) ||
	    list_busiest_rules(report, listed, error) < 0 ||
	    print_interface(report->engine, error) < 0)
		return -1;
	if (policy->count == 0)
		return 0;
	list_rules_of(&worst, listed);
	putchar('\n');
	if (print_rules(report, listed, error) < 0 ||
	    print_sources(policy, worst.at, worst.count, error) < 0)
		return -1;
	if (worst.offered > worst.count)
		printf("and %s quieter source%s; \"all\" lists them\n",
		       format_count(worst.offered - worst.count).text,
		       plural(worst.offered - worst.count));
	return 0;
}

int report_tables(const struct report *report, struct error *error)
{
	const struct policy *policy = engine_policy(report->engine);
	const struct focus *focus = report->focus;
	SCOPED_MEMORY bool *listed = calloc(policy->count + 1, sizeof(*listed));

	if (!listed)
		return out_of_memory(error);
	if (!focus)
		return print_worst(report, listed, error);
	for (size_t i = 0; i < focus->rule_count; i++)
		listed[focus->rules[i]] = true;
	if (print_rules(report, listed, error) < 0)
		return -1;
	return print_sources(policy, focus->sources, focus->source_count, error);
}
