#include "top/draw.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "output/counters.h"
#include "output/text.h"
#include "top/cells.h"

#define GRAPH_LABEL_WIDTH 14
#define GRAPH_STEPS 8 /* in one line */
#define LINES_FOR_GRAPHS 14
#define LINES_FOR_TALL_GRAPHS 22
#define IPV4_WIDTH 15

enum {
	PAIR_PASSED = 1,
	PAIR_DROPPED,
	PAIR_EXCESS,
};

void draw_in_color(void)
{
	if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
		return;
	init_pair(PAIR_PASSED, COLOR_GREEN, -1);
	init_pair(PAIR_DROPPED, COLOR_RED, -1);
	init_pair(PAIR_EXCESS, COLOR_YELLOW, -1);
}

static bool is_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

/* Marks the cut at the right edge, where curses would wrap, and shows "?" for what is not safe. */
static void put(int y, int x, attr_t look, const char *text)
{
	attrset(look);
	while (*text) {
		const struct character character = text_decode(text);
		const int width = character.is_safe ? wcwidth((wchar_t)character.code) : -1;

		if (x + abs(width) > COLS) {
			mvaddstr(y, MIN(x, COLS - 1), is_unicode() ? "…" : ">");
			break;
		}
		mvaddnstr(y, x, width < 0 ? "?" : text, width < 0 ? 1 : character.length);
		x += abs(width);
		text += character.length;
	}
	attrset(A_NORMAL);
}

static int draw_summary(const struct screen *screen)
{
	const struct view *view = screen->view;
	char line[LINE_SIZE];
	int y = 0;

	put(y, 0, A_BOLD, title_line(view, line));
	if (screen->is_paused)
		put(y, MAX(COLS - (int)strlen(" PAUSED "), 0), A_REVERSE, " PAUSED ");
	y++;
	if (*view->attachment->fault)
		put(y++, 0, A_BOLD | COLOR_PAIR(PAIR_DROPPED), view->attachment->fault);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		if (rates_line(view, direction, line))
			put(y++, 0, A_NORMAL, line);
	return y;
}

static const char *bar_glyph(int steps)
{
	static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const marks[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};

	return (is_unicode() ? blocks : marks)[MIN(MAX(steps, 0), GRAPH_STEPS)];
}

/* A column for each refresh, the newest on the right, scaled to the highest that is in sight. */
static void draw_graph(const struct view *view, enum weir_verdict verdict, int y, int height)
{
	const struct verdict_rates *history = view->sample->history;
	const int count = MIN(COLS - GRAPH_LABEL_WIDTH, (int)view->sample->history_count);
	const attr_t look = COLOR_PAIR(verdict == WEIR_PASSED ? PAIR_PASSED : PAIR_DROPPED);
	char label[LINE_SIZE];
	double peak = 0;

	for (int age = 0; age < count; age++)
		peak = fmax(peak, history[age].of[verdict][view->unit]);
	put(y, 0, look, verdict_name(verdict));
	snprintf(label, sizeof(label), "peak %s", format_rate(peak, view->unit).text);
	if (height > 1)
		put(y + 1, 0, A_DIM, label);
	for (int age = 0; peak > 0 && age < count; age++) {
		const double share = history[age].of[verdict][view->unit] / peak;
		const int steps = (int)ceil(share * height * GRAPH_STEPS);

		for (int level = 0; level < height; level++)
			put(y + height - 1 - level, COLS - 1 - age, look,
			    bar_glyph(steps - level * GRAPH_STEPS));
	}
}

static int draw_graphs(const struct view *view, int y)
{
	const int height = LINES >= LINES_FOR_TALL_GRAPHS ? 2 : 1;

	if (LINES < LINES_FOR_GRAPHS)
		return y;
	draw_graph(view, WEIR_PASSED, y + 1, height);
	draw_graph(view, WEIR_DROPPED, y + 1 + height, height);
	return y + 2 * height + 2;
}

static attr_t look_of(const struct row *row)
{
	if (row->ban_left_ns || row->kind == ROW_BLOCK)
		return COLOR_PAIR(PAIR_DROPPED);
	if (row->offered[WEIR_PACKETS] > row->passed[WEIR_PACKETS])
		return COLOR_PAIR(PAIR_EXCESS);
	return A_NORMAL;
}

/* The headings, if `row` is NULL. */
static void draw_row(const struct view *view, const struct row *row, int y, const int widths[CELLS])
{
	const attr_t look = row ? look_of(row) : A_REVERSE;
	char buffer[RULE_TEXT_SIZE];
	int x = 0;

	if (!row)
		mvhline(y, 0, ' ' | look, COLS);
	for (enum cell cell = 0; cell < CELLS; cell++) {
		const char *text = row ? cell_text(view, row, cell, buffer) : cell_headings[cell];
		const int indent = cell_is_figure(cell) ? widths[cell] - (int)strlen(text) : 0;

		put(y, x + indent + (cell == CELL_RULE), look, text);
		x += widths[cell] + 1;
	}
}

static int draw_rows(const struct view *view, int y, struct error *error)
{
	SCOPED(selection_free) struct selection selection = {0};
	int widths[CELLS] = {[CELL_SOURCE] = IPV4_WIDTH, [CELL_OFFERED] = 8, [CELL_PASSED] = 8,
	                     [CELL_DROPS] = 6,           [CELL_FILL] = 4,    [CELL_BAN] = 4};
	char buffer[RULE_TEXT_SIZE];

	if (view_select(view, MAX(LINES - y - 2, 0), &selection, error))
		return -1;
	for (size_t i = 0; i < selection.count; i++) {
		for (enum cell cell = 0; cell < CELL_RULE; cell++) {
			const int width =
			        (int)strlen(cell_text(view, selection.rows[i], cell, buffer));

			widths[cell] = MAX(widths[cell], width);
		}
	}
	draw_row(view, NULL, y, widths);
	for (size_t i = 0; i < selection.count; i++)
		draw_row(view, selection.rows[i], ++y, widths);
	return 0;
}

static void draw_keys(const struct screen *screen)
{
	const struct view *view = screen->view;
	char line[LINE_SIZE];

	if (screen->is_typing)
		snprintf(line, sizeof(line), "filter: %s_   Enter keeps it, Esc clears it",
		         view->filter);
	else
		snprintf(line, sizeof(line), "q quit  p %s  u %s  s sort: %s  / filter%s%s",
		         screen->is_paused ? "resume" : "pause",
		         view->unit == WEIR_PACKETS ? "bits" : "packets", order_name(view->order),
		         *view->filter ? ": " : "", view->filter);
	put(LINES - 1, 0, A_BOLD, line);
}

int draw_screen(const struct screen *screen, struct error *error)
{
	erase();
	if (draw_rows(screen->view, draw_graphs(screen->view, draw_summary(screen)), error))
		return -1;
	draw_keys(screen);
	refresh();
	return 0;
}
