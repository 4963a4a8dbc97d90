#include "output/table.h"

#include <libsmartcols.h>
#include <string.h>

#include "output/text.h"

static struct libscols_table *new_columns(void)
{
	struct libscols_table *columns = scols_new_table();

	if (columns) {
		scols_table_enable_noencoding(columns, true);
		scols_table_set_column_separator(columns, "  ");
	}
	return columns;
}

void table_column(struct table *table, const char *heading, unsigned int flags)
{
	const int style = (flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0) |
	                  (flags & COLUMN_WRAP ? SCOLS_FL_WRAP : 0) |
	                  (flags & COLUMN_OPTIONAL ? SCOLS_FL_HIDDEN : 0);

	if (!table->columns)
		table->columns = new_columns();
	if (!table->columns || !scols_table_new_column(table->columns, heading, 0, style))
		table->failed = true;
}

void table_row(struct table *table)
{
	table->row = table->failed ? NULL : scols_table_new_line(table->columns, NULL);
	table->next_cell = 0;
	table->failed = !table->row;
}

static bool says_nothing(const char *text)
{
	return !*text || !strcmp(text, "-") || !strcmp(text, "0") || !strcmp(text, "0B");
}

void table_cell(struct table *table, const char *text)
{
	const size_t index = table->next_cell++;
	char *escaped = text && !table->failed ? text_escape(text) : NULL;

	if (!escaped || scols_line_refer_data(table->row, index, escaped)) {
		free(escaped);
		table->failed = true;
		return;
	}
	if (says_nothing(text))
		return;

	struct libscols_column *column = scols_table_get_column(table->columns, index);

	scols_column_set_flags(column, scols_column_get_flags(column) & ~SCOLS_FL_HIDDEN);
}

int table_print(struct table *table, struct error *error)
{
	if (table->failed || scols_print_table(table->columns))
		return out_of_memory(error);
	return 0;
}

void table_free(struct table *table)
{
	scols_unref_table(table->columns);
}
