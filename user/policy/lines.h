/* Text files, as any editor saves them, a line at a time and within the limits. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* `line` has no line ending, and may be written to. */
typedef int line_visitor(char *line, uint32_t number, void *context, struct error *error);

/*
 * Reads UTF-8, or UTF-16 with a byte order mark, whose lines end in LF, CRLF or CR. Puts `name` and
 * the line's number before any error.
 */
int lines_each(FILE *file, const char *name, line_visitor *visit, void *context,
               struct error *error);

size_t wide_blank_length(const char *text);

/* The bytes of the blank at `text`, or 0. Pasted text brings no-break and zero-width ones. */
static inline size_t blank_length(const char *text)
{
	return *text & 0x80 ? wide_blank_length(text) : *text == ' ' || *text == '\t';
}

static inline char *skip_blanks(char *text)
{
	for (size_t length; (length = blank_length(text));)
		text += length;
	return text;
}
