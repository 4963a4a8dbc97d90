#include "output/json.h"

#include <assert.h>
#include <json_object.h>
#include <math.h>
#include <string.h>

#include "base/scope.h"
#include "output/text.h"

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	json->needs_comma = true;
	if (!key)
		return;
	putc_unlocked('"', json->out);
	fputs_unlocked(key, json->out);
	putc_unlocked('"', json->out);
	putc_unlocked(':', json->out);
}

static void write_value(struct json *json, const char *key, const char *literal)
{
	begin_value(json, key);
	fputs_unlocked(literal, json->out);
}

static void begin_container(struct json *json, const char *key, const char brackets[2])
{
	assert(json->depth < JSON_MAX_DEPTH);
	begin_value(json, key);
	putc_unlocked(brackets[0], json->out);
	json->closers[json->depth++] = brackets[1];
	json->needs_comma = false;
}

void json_begin_object(struct json *json, const char *key)
{
	begin_container(json, key, "{}");
}

void json_begin_array(struct json *json, const char *key)
{
	begin_container(json, key, "[]");
}

void json_end(struct json *json)
{
	assert(json->depth > 0);
	putc_unlocked(json->closers[--json->depth], json->out);
	json->needs_comma = json->depth > 0;
	if (json->depth > 0)
		return;
	putc_unlocked('\n', json->out);
	json->has_document = true;
}

/* json-c lets through invalid UTF-8, and the controls above 0x1f. */
static char *escape_unsafe(const char *quoted)
{
	const size_t escape_size = sizeof("\\uXXXX");
	char *escaped = malloc(strlen(quoted) * escape_size + 1);
	char *out = escaped;

	if (!escaped)
		return NULL;
	while (*quoted) {
		const struct character character = text_decode(quoted);

		if (character.is_safe)
			out = mempcpy(out, quoted, character.length);
		else
			out += snprintf(out, escape_size, "\\u%04x", (uint16_t)character.code);
		quoted += character.length;
	}
	*out = '\0';
	return escaped;
}

char *json_quote(const char *text)
{
	struct json_object *string = json_object_new_string(text);

	if (!string)
		return NULL;

	const char *quoted = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
	char *result = NULL;

	if (quoted)
		result = text_is_safe(quoted) ? strdup(quoted) : escape_unsafe(quoted);
	json_object_put(string);
	return result;
}

void json_quoted(struct json *json, const char *key, const char *quoted)
{
	json->out_of_memory |= !quoted;
	write_value(json, key, quoted ? quoted : "null");
}

void json_string(struct json *json, const char *key, const char *text)
{
	SCOPED_MEMORY char *quoted = text ? json_quote(text) : NULL;

	json_quoted(json, key, text ? quoted : "null");
}

/* printf() would take most of the time of a long report. */
static void write_digits(FILE *out, uint64_t value)
{
	char digits[20];
	size_t count = 0;

	do {
		digits[count++] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	while (count)
		putc_unlocked(digits[--count], out);
}

void json_integer(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	write_digits(json->out, value);
}

void json_number(struct json *json, const char *key, double value)
{
	if (!isfinite(value)) {
		write_value(json, key, "null");
		return;
	}

	const uint64_t thousandths = (uint64_t)round(fabs(value) * 1000);

	write_value(json, key, value < 0 && thousandths ? "-" : "");
	write_digits(json->out, thousandths / 1000);
	if (thousandths % 1000)
		putc_unlocked('.', json->out);
	for (uint64_t rest = thousandths % 1000; rest; rest = rest % 100 * 10)
		write_digits(json->out, rest / 100);
}

void json_boolean(struct json *json, const char *key, bool value)
{
	write_value(json, key, value ? "true" : "false");
}
