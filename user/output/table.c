#include "output/table.h"

#include <libsmartcols.h>
#include <locale.h>
#include <string.h>

#include "output/text.h"

/* With less room than this, a folded column moves to lines of its own. */
#define MIN_FOLDED_WIDTH 24
#define NARROW_MARGIN 4

static struct libscols_table *new_columns(void)
{
	struct libscols_table *columns = scols_new_table();

	if (columns) {
		scols_table_enable_noencoding(columns, true);
		/* Its own way to fit a terminal splits words. */
		scols_table_set_termforce(columns, SCOLS_TERMFORCE_NEVER);
		scols_table_set_column_separator(columns, "  ");
	}
	return columns;
}

void table_column(struct table *table, const char *heading, unsigned int flags)
{
	const int style = (flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0) |
	                  (flags & COLUMN_OPTIONAL ? SCOLS_FL_HIDDEN : 0);

	table->wrapped_heading = flags & COLUMN_WRAP ? heading : NULL;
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

/* Breaks `line` between words, and goes on under the column that starts at `indent`. */
static void print_folded(const char *line, size_t indent, size_t width)
{
	size_t column = fwrite(line, 1, strnlen(line, indent), stdout);
	const size_t margin = indent + MIN_FOLDED_WIDTH <= width ? indent : NARROW_MARGIN;

	for (line += column; *line;) {
		const size_t spaces = strspn(line, " ");
		const size_t word = strcspn(line + spaces, " ");

		if (column != margin && (column + spaces + word > width || column == indent)) {
			printf("\n%*s", (int)margin, "");
			column = margin + fwrite(line + spaces, 1, word, stdout);
		} else {
			column += fwrite(line, 1, spaces + word, stdout);
		}
		line += spaces + word;
	}
	putchar('\n');
}

static int print_wrapped(struct table *table, struct error *error)
{
	const size_t width = scols_table_get_termwidth(table->columns);
	SCOPED_MEMORY char *text = NULL;

	if (scols_print_table_to_string(table->columns, &text))
		return out_of_memory(error);

	const size_t indent = strcspn(text, "\n") - strlen(table->wrapped_heading);

	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		if (strlen(line) <= width)
			puts(line);
		else
			print_folded(line, indent, width);
	}
	return 0;
}

static int print_columns(struct table *table, struct error *error)
{
	if (table->wrapped_heading && !scols_table_is_empty(table->columns) &&
	    isatty(STDOUT_FILENO))
		return print_wrapped(table, error);
	return scols_print_table(table->columns) ? out_of_memory(error) : 0;
}

/* libsmartcols 2.38 loops for ever on a character that the locale lacks. */
int table_print(struct table *table, struct error *error)
{
	if (table->failed)
		return out_of_memory(error);

	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

	if (!utf8)
		return refused(error, "tables need the locale C.UTF-8; install it, or use --json");

	locale_t before = uselocale(utf8);
	const int result = print_columns(table, error);

	uselocale(before);
	freelocale(utf8);
	return result;
}

void table_free(struct table *table)
{
	scols_unref_table(table->columns);
}
