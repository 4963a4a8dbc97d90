/* Lines to words, and the quoting that takes any bytes through that unchanged. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "policy/pen.h"

#define MAX_WORDS 64 /* more than any rule has */

/* Splits `line` in place, up to a comment. Returns the number of words, or -1. */
int words_split(char *line, char *words[MAX_WORDS], struct error *error);

bool needs_quotes(const char *text);
/* Writes `count` bytes as they must stand between double quotes. */
void pen_escaped(struct pen *pen, const char *text, size_t count);
