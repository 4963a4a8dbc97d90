/* The fields of a line of a list, whichever blanks, commas, semicolons or bars part them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* A word, or what stands between quotes. */
struct field {
	char *text;
	size_t length;
	bool quoted;
};

/* Returns 1 and moves *at past a field, 0 at the end of the line or a comment, or -1. */
int next_field(char **at, struct field *field, struct error *error);
char *word_end(char *at);
/* The text up to `end`, without the blanks around it. */
struct field trimmed_field(char *text, const char *end);
bool starts_comment(const char *text);

/* Whether `field` is `word`, in either letter case. */
bool field_is(struct field field, const char *word);
/* Whether the `length` bytes at `text` are an address, a prefix or a range. */
bool names_addresses(const char *text, size_t length);
/* Whether there is anything like an address anywhere in `field`. */
bool mentions_address(struct field field);
