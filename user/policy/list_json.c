/* A record of a JSON feed. Building each with json-c would take most of the time of a load. */

#include "policy/keywords.h"
#include "policy/lines.h"
#include "policy/list_field.h"
#include "policy/list_line.h"

struct record {
	const char *entry;
	bool is_metadata;
};

static const struct keyword entry_keys[] = {
        {"cidr", 0},  {"ip", 0},         {"address", 0},   {"prefix", 0},    {"network", 0},
        {"range", 0}, {"ip_address", 0}, {"ipaddress", 0}, {"ip_prefix", 0}, {"ipv6_prefix", 0},
        {0}};

/* These would make the entry mean other addresses. */
static const struct keyword size_keys[] = {
        {"length", 0},        {"len", 0},  {"prefixlen", 0}, {"prefix_len", 0}, {"prefixlength", 0},
        {"prefix_length", 0}, {"mask", 0}, {"netmask", 0},   {"nomatch", 0},    {0}};

static int refuse_broken(struct error *error)
{
	return bad_input(error, "the JSON record is broken or cut short: check the download, and "
	                        "keep each record on one line");
}

/* Moves *at past `byte` and the blanks after it, if it is there. */
static bool skip_past(char **at, char byte)
{
	if (**at != byte)
		return false;
	*at = skip_blanks(*at + 1);
	return true;
}

/* Terminates a string in place. Of the escapes, only \/ can be part of an address. */
static char *scan_string(char **at)
{
	char *text = *at + 1;
	char *to = text;
	char *from = text;

	if (**at != '"')
		return NULL;
	for (; *from != '"'; *to++ = *from++) {
		if (from[0] == '\\' && from[1] == '/')
			from++;
		else if (from[0] == '\\')
			*to++ = *from++;
		if (!*from)
			return NULL;
	}
	*to = '\0';
	*at = skip_blanks(from + 1);
	return text;
}

/* Skips a value other than a string. */
static bool skip_value(char **at)
{
	const char *start = *at;

	for (size_t depth = 0; depth || (**at != ',' && **at != '}');) {
		const char byte = **at;

		if (byte == '"' && depth && scan_string(at))
			continue;
		if (!byte || byte == '"' || (byte == ']' && !depth))
			return false;
		depth += byte == '{' || byte == '[';
		depth -= byte == '}' || byte == ']';
		++*at;
	}
	return *at > start;
}

/* `value` is NULL unless it is a string. */
static int note_member(struct record *record, const char *key, const char *value,
                       struct error *error)
{
	const bool is_entry = keyword_value(entry_keys, key) >= 0;
	const bool is_address = value && names_addresses(value, strlen(value));

	if (is_entry && value && !record->entry) {
		record->entry = value;
		return 0;
	}
	if (is_address)
		return bad_input(error,
		                 "the address under " WORD " is not understood: give each record "
		                 "one address, prefix or range, under \"cidr\"",
		                 key);
	if (is_entry || keyword_value(size_keys, key) >= 0)
		return bad_input(error,
		                 WORD " may change what the record covers: give it one address, "
		                      "prefix or range, under \"cidr\"",
		                 key);
	if (value && is_keyword(key, "type") && is_keyword(value, "metadata"))
		record->is_metadata = true;
	return 0;
}

static int parse_member(char **at, struct record *record, struct error *error)
{
	const char *key = scan_string(at);

	if (!key || !skip_past(at, ':'))
		return refuse_broken(error);

	const bool is_string = **at == '"';
	const char *value = scan_string(at);
	if (is_string ? !value : !skip_value(at))
		return refuse_broken(error);
	return note_member(record, key, value, error);
}

int list_json_parse(char *line, struct list_line *parsed, struct error *error)
{
	struct record record = {0};
	char *at = skip_blanks(line + 1);

	do
		if (parse_member(&at, &record, error))
			return -1;
	while (skip_past(&at, ','));
	if (!skip_past(&at, '}') || *at)
		return refuse_broken(error);
	if (record.entry)
		*parsed = (struct list_line){LIST_ENTRY, record.entry};
	else if (!record.is_metadata)
		return bad_input(error, "the JSON record has no address: put it under \"cidr\"");
	return 0;
}
