#include "top/snapshot.h"

#include "output/counters.h"
#include "output/rules.h"
#include "output/text.h"
#include "output/timestamp.h"
#include "top/cells.h"

static int print_table(const struct view *view, const struct selection *selection,
                       struct error *error)
{
	SCOPED_TABLE struct table table = {0};
	char buffer[RULE_TEXT_SIZE];

	for (enum cell cell = 0; cell < CELLS; cell++)
		table_column(&table, cell_headings[cell], cell_is_figure(cell) ? COLUMN_RIGHT : 0);
	for (size_t i = 0; i < selection->count; i++) {
		table_row(&table);
		for (enum cell cell = 0; cell < CELLS; cell++)
			table_cell(&table, cell_text(view, selection->rows[i], cell, buffer));
	}
	return table_print(&table, error);
}

static int print_plain(const struct view *view, const struct selection *selection,
                       struct error *error)
{
	char line[LINE_SIZE];

	printf("%s ", format_timestamp(view->sample->unix_ns).text);
	text_print(stdout, title_line(view, line));
	putchar('\n');
	if (*view->attachment->fault) {
		text_print(stdout, view->attachment->fault);
		putchar('\n');
	}
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		if (rates_line(view, direction, line))
			puts(line);
	if (selection->count && print_table(view, selection, error))
		return -1;
	putchar('\n');
	return 0;
}

static void rate_json(struct json *json, const char *key, double packets, double bytes)
{
	json_begin_object(json, key);
	json_number(json, "packets_per_s", packets);
	json_number(json, "bytes_per_s", bytes);
	json_end(json);
}

static void row_json(struct json *json, const struct view *view, const struct row *row)
{
	char text[PREFIX_TEXT_SIZE];

	json_begin_object(json, NULL);
	json_string(json, "address",
	            row->kind == ROW_SOURCE ? prefix_format(&row->address, text) : NULL);
	rule_json(json, "rule", view_rule(view, row));
	rate_json(json, "offered", row->offered[WEIR_PACKETS], row->offered[WEIR_BYTES]);
	rate_json(json, "passed", row->passed[WEIR_PACKETS], row->passed[WEIR_BYTES]);
	json_integer(json, "drops", row->drops);
	json_number(json, "fill", row->fill);
	json_integer(json, "ban_left_ms", ms_from_ns(row->ban_left_ns));
	json_end(json);
}

static void print_json(const struct view *view, const struct selection *selection,
                       struct json *json)
{
	const struct sample *sample = view->sample;

	json_begin_object(json, NULL);
	json_string(json, "time", format_timestamp(sample->unix_ns).text);
	json_string(json, "interface", view->attachment->name);
	if (*view->attachment->fault)
		json_string(json, "fault", view->attachment->fault);
	json_number(json, "seconds", sample->seconds);
	json_integer(json, "table_used", sample->interface.table_used);
	json_integer(json, "table_size", sample->interface.table_size);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		json_begin_object(json, direction_name(direction));
		for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++) {
			const double *rate = sample->rates[direction].of[verdict];

			rate_json(json, verdict_name(verdict), rate[WEIR_PACKETS],
			          rate[WEIR_BYTES]);
		}
		json_end(json);
	}
	json_begin_array(json, "sources");
	for (size_t i = 0; i < selection->count; i++)
		row_json(json, view, selection->rows[i]);
	json_end(json);
	json_end(json);
}

int snapshot_print(const struct view *view, size_t limit, struct json *json, struct error *error)
{
	SCOPED(selection_free) struct selection selection = {0};

	if (view_select(view, limit, &selection, error))
		return -1;
	if (!json)
		return print_plain(view, &selection, error);
	print_json(view, &selection, json);
	return 0;
}
