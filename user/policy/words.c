#include "policy/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/scope.h"
#include "policy/lines.h"

/* Words shrink as their quotes are taken out, so `to` never overtakes `from`. */
struct splitter {
	char *from;
	char *to;
};

static int copy_escape(struct splitter *splitter, struct error *error)
{
	const char *at = splitter->from;

	if (*at == '"' || *at == '\\') {
		*splitter->to++ = *splitter->from++;
		return 0;
	}
	if (*at == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
		const char byte = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);

		splitter->from += 3;
		*splitter->to++ = byte;
		if (byte)
			return 0;
	}
	return bad_input(error, "unknown escape in quotes: write \\\", \\\\ or \\x01 to \\xff");
}

static int copy_quoted(struct splitter *splitter, char quote, struct error *error)
{
	for (char byte; (byte = *splitter->from++) != quote;) {
		if (!byte)
			return bad_input(error, "a quote is left open: close it with %c", quote);
		if (byte != '\\' || quote == '\'')
			*splitter->to++ = byte;
		else if (copy_escape(splitter, error))
			return -1;
	}
	return 0;
}

static int copy_word(struct splitter *splitter, struct error *error)
{
	while (*splitter->from && !blank_length(splitter->from)) {
		const char byte = *splitter->from++;

		if (byte != '"' && byte != '\'')
			*splitter->to++ = byte;
		else if (copy_quoted(splitter, byte, error))
			return -1;
	}
	splitter->from = skip_blanks(splitter->from);
	*splitter->to++ = '\0';
	return 0;
}

int words_split(char *line, char *words[MAX_WORDS], struct error *error)
{
	struct splitter splitter = {skip_blanks(line), line};
	int count = 0;

	while (*splitter.from && *splitter.from != '#') {
		if (count == MAX_WORDS)
			return bad_input(error, "too many words: write one rule a line, and no "
			                        "spaces after its commas");
		words[count++] = splitter.to;
		if (copy_word(&splitter, error))
			return -1;
	}
	return count;
}

/* Controls, blanks, and what reorders or hides the text around it. */
static bool is_visible(uint32_t code)
{
	static const uint32_t hidden[][2] = {
	        {0x80, 0xa0},     {0xad, 0xad},     {0x61c, 0x61c},
	        {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},
	        {0xd800, 0xdfff}, {0xfeff, 0xfeff}, {0x110000, UINT32_MAX},
	};

	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		if (code >= hidden[i][0] && code <= hidden[i][1])
			return false;
	return true;
}

/* The bytes of the UTF-8 character at `text`, or 0 if it is broken or does not print. */
static size_t printable_length(const char *text)
{
	static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const uint8_t lead = (uint8_t)*text;

	if (lead < 0xc0 || lead > 0xf7)
		return lead >= ' ' && lead <= '~';

	const size_t length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
	uint32_t code = lead & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= least[length] && is_visible(code) ? length : 0;
}

bool needs_quotes(const char *text)
{
	if (strpbrk(text, " \"'\\#"))
		return true;
	for (size_t length; *text; text += length) {
		length = printable_length(text);
		if (!length)
			return true;
	}
	return false;
}

void pen_escaped(struct pen *pen, const char *text, size_t count)
{
	for (const char *end = text + count; text < end;) {
		const size_t length = printable_length(text);
		char escape[sizeof("\\xff")];

		if (*text == '"' || *text == '\\')
			pen_text(pen, "\\");
		if (length) {
			pen_bytes(pen, text, length);
			text += length;
		} else {
			snprintf(escape, sizeof(escape), "\\x%02x", (uint8_t)*text++);
			pen_text(pen, escape);
		}
	}
}
