/* Appends to a buffer without the cost of printf(), which tells with 100,000 rules. */
#pragma once

#include <stdint.h>
#include <string.h>

/* What does not fit is left out. The text is always terminated. */
struct pen {
	char *at;
	char *last;
};

static inline struct pen pen_on(char *text, size_t size)
{
	*text = '\0';
	return (struct pen){text, text + size - 1};
}

static inline void pen_bytes(struct pen *pen, const char *bytes, size_t count)
{
	const size_t room = (size_t)(pen->last - pen->at);

	pen->at = mempcpy(pen->at, bytes, count < room ? count : room);
	*pen->at = '\0';
}

static inline void pen_text(struct pen *pen, const char *text)
{
	pen_bytes(pen, text, strlen(text));
}

/* Writes a space first. */
static inline void pen_word(struct pen *pen, const char *word)
{
	pen_text(pen, " ");
	pen_text(pen, word);
}

static inline void pen_number(struct pen *pen, uint64_t number)
{
	char digits[20];
	size_t first = sizeof(digits);

	do
		digits[--first] = (char)('0' + number % 10);
	while (number /= 10);
	pen_bytes(pen, digits + first, sizeof(digits) - first);
}
