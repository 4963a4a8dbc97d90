/* Aligned tables on stdout. A failure while one is built is reported when it is printed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/scope.h"

enum column_flags {
	COLUMN_RIGHT = 1 << 0,
	COLUMN_WRAP = 1 << 1, /* the last only: folded to fit a terminal, whole anywhere else */
	COLUMN_OPTIONAL =
	        1 << 2, /* left out unless some cell holds more than "", "-", "0" or "0B" */
};

/* Starts all zero. */
struct table {
	struct libscols_table *columns;
	struct libscols_line *row;
	size_t next_cell;
	const char *wrapped_heading;
	bool failed;
};

#define SCOPED_TABLE SCOPED(table_free)

/* Add every column before the first row. */
void table_column(struct table *table, const char *heading, unsigned int flags);
void table_row(struct table *table);
/* Fills the row's next cell with a copy of `text`, escaped. NULL stands for lack of memory. */
void table_cell(struct table *table, const char *text);

int table_print(struct table *table, struct error *error);
void table_free(struct table *table);
