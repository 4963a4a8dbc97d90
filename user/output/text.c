#include "output/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f);
}

/* Line separators, and the marks that turn the direction of writing round. */
static bool is_layout_mark(uint32_t code)
{
	return code == 0x061c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

struct character text_decode(const char *text)
{
	static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const struct character invalid = {REPLACEMENT_CHARACTER, 1, false};
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] < 0x80)
		return (struct character){bytes[0], 1, !is_control(bytes[0])};
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return invalid;

	const uint8_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t code = bytes[0] & (0x7f >> length);

	for (uint8_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return invalid;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least_code[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return invalid;
	return (struct character){code, length, !is_control(code) && !is_layout_mark(code)};
}

/* How many bytes at the start of `text` need no escape. */
static size_t safe_length(const char *text)
{
	size_t length = 0;

	while (text[length]) {
		if (text[length] >= ' ' && text[length] <= '~') {
			length++;
			continue;
		}

		const struct character character = text_decode(text + length);

		if (!character.is_safe)
			break;
		length += character.length;
	}
	return length;
}

bool text_is_safe(const char *text)
{
	return !text[safe_length(text)];
}

/* Once the first byte of an unsafe character is gone, the rest are invalid and follow it. */
void text_print(FILE *out, const char *text)
{
	while (*text) {
		text += fwrite_unlocked(text, 1, safe_length(text), out);
		if (*text && fprintf(out, "\\x%02x", (unsigned char)*text++) < 0)
			return;
	}
}

char *text_escape(const char *text)
{
	char *escaped = NULL;
	size_t size;

	if (text_is_safe(text))
		return strdup(text);

	FILE *out = open_memstream(&escaped, &size);

	if (!out)
		return NULL;
	text_print(out, text);
	fclose(out);
	return escaped;
}
