#include "policy/list_field.h"

#include <ctype.h>
#include <strings.h>

#include "policy/address.h"
#include "policy/lines.h"

static bool is_separator(char byte)
{
	return byte == ',' || byte == ';' || byte == '|';
}

bool starts_comment(const char *text)
{
	return *text == '#' || (text[0] == '/' && text[1] == '/');
}

bool field_is(struct field field, const char *word)
{
	return field.length == strlen(word) && !strncasecmp(field.text, word, field.length);
}

char *word_end(char *at)
{
	while (*at && *at != '#' && !is_separator(*at) && !blank_length(at))
		at++;
	return at;
}

struct field trimmed_field(char *text, const char *end)
{
	struct field field = {.text = skip_blanks(text)};

	for (char *at = field.text; at < end; at = skip_blanks(at + 1))
		field.length = (size_t)(at + 1 - field.text);
	return field;
}

int next_field(char **at, struct field *field, struct error *error)
{
	char *start = skip_blanks(*at);

	while (is_separator(*start))
		start = skip_blanks(start + 1);
	if (!*start || starts_comment(start))
		return 0;
	if (*start != '"') {
		*at = word_end(start);
		*field = (struct field){.text = start, .length = (size_t)(*at - start)};
		return 1;
	}

	char *close = strchr(start + 1, '"');
	while (close && close[1] == '"')
		close = strchr(close + 2, '"');
	if (!close)
		return bad_input(error, "a quote is left open: keep each entry on one line");
	*field = trimmed_field(start + 1, close);
	field->quoted = true;
	*at = close + 1;
	return 1;
}

bool names_addresses(const char *text, size_t length)
{
	struct prefix address;
	size_t first = 0;

	while (first < length &&
	       (isxdigit((unsigned char)text[first]) || text[first] == '.' || text[first] == ':'))
		first++;
	return first > 1 && (first == length || text[first] == '/' || text[first] == '-') &&
	       address_scan(text, first, &address);
}

bool mentions_address(struct field field)
{
	unsigned int dots = 0;
	unsigned int colons = 0;

	for (const char *at = field.text; at + 1 < field.text + field.length; at++) {
		if (*at == '.' && isdigit((unsigned char)at[1]))
			dots++;
		else if (*at == ':')
			colons += at[1] == ':' ? 7 : 1;
		else if (!isxdigit((unsigned char)*at))
			dots = colons = 0;
		if (dots >= 3 || colons >= 7)
			return true;
	}
	return false;
}
