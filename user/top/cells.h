/* The words and figures that the screen and the plain snapshots have in common. */
#pragma once

#include "output/format.h"
#include "policy/format.h"
#include "top/view.h"

#define LINE_SIZE 256

enum cell {
	CELL_SOURCE,
	CELL_OFFERED,
	CELL_PASSED,
	CELL_DROPS,
	CELL_FILL,
	CELL_BAN,
	CELL_RULE,
	CELLS,
};

extern const char *const cell_headings[CELLS];

static inline bool cell_is_figure(enum cell cell)
{
	return cell != CELL_SOURCE && cell != CELL_RULE;
}

/* The text lies in `buffer`, or is constant. */
const char *cell_text(const struct view *view, const struct row *row, enum cell cell,
                      char buffer[RULE_TEXT_SIZE]);

/* Packets a second, or bytes a second as bits. */
struct figure format_rate(double rate, enum weir_unit unit);

/* "eth0: tc, 3 rules, 1,203 of 262,144 sources" */
char *title_line(const struct view *view, char line[LINE_SIZE]);
/* "in   passed 1.2kpps 9.8Mbit  dropped 250kpps 120Mbit", or NULL if nothing has gone that way. */
char *rates_line(const struct view *view, enum weir_direction direction, char line[LINE_SIZE]);
