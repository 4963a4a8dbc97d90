/* Users' bytes, made safe to show. None of this depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define REPLACEMENT_CHARACTER 0xfffd

struct character {
	uint32_t code;  /* REPLACEMENT_CHARACTER for a byte that is not UTF-8 */
	uint8_t length; /* in bytes, at least 1 */
	bool is_safe;   /* valid, and nothing that steers a terminal or reorders a line */
};

/* The character at the start of `text`, which is not empty. */
struct character text_decode(const char *text);
bool text_is_safe(const char *text);

/* Writes `text` with each byte of an unsafe character as \xNN. */
void text_print(FILE *out, const char *text);
/* The same as a string, which the caller frees. NULL when out of memory. */
char *text_escape(const char *text);
