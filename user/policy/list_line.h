/* One line of a list. A line is understood whole, or refused. */
#pragma once

#include "policy/address.h"

enum list_line_kind {
	LIST_BLANK, /* a comment, an empty row, or what a feed says of itself */
	LIST_ENTRY, /* its text is ADDRESS, PREFIX or FIRST-LAST, if anything */
	LIST_TITLE, /* words without an address, such as the header of a table */
};

struct list_line {
	enum list_line_kind kind;
	const char *text; /* within the line */
};

/* These write to `line`. */
int list_line_parse(char *line, struct list_line *parsed, struct error *error);
/* `line` starts with a brace. */
int list_json_parse(char *line, struct list_line *parsed, struct error *error);
