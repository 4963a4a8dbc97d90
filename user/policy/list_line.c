#include "policy/list_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/scope.h"
#include "policy/lines.h"
#include "policy/list_field.h"

#define IPFILTER_PERMITS 128 /* in ipfilter.dat, from this level on a range is let through */

/* A sentence in quotes, or a link, can speak of another address without listing it. */
static bool is_second_address(struct field field)
{
	if (!mentions_address(field))
		return false;
	if (field.quoted)
		return names_addresses(field.text, field.length);
	return !memmem(field.text, field.length, "://", strlen("://"));
}

static int refuse_later_address(struct error *error)
{
	return bad_input(error, "the line does not start with its address: put the addresses in "
	                        "the first column, and # before a remark");
}

static int refuse_second_address(struct field entry, struct error *error)
{
	if (!mentions_address(entry))
		return refuse_later_address(error);
	return bad_input(error, "the line has a second address: write one entry a line, a range as "
	                        "FIRST-LAST and a netmask as /LENGTH, or put # before a remark");
}

/* Whether a field after the entry makes it mean other addresses, or only some of their traffic. */
static bool qualifies(struct field field)
{
	static const char *const words[] = {"nomatch", "netmask", "bitmask"};
	static const char *const protocols[] = {
	        "tcp:", "udp:", "sctp:", "udplite:", "icmp:", "icmpv6:"};

	if (field.length < strlen("tcp:1"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (field_is(field, words[i]))
			return true;
	if (!memchr(field.text, ':', field.length))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (!strncasecmp(field.text, protocols[i], strlen(protocols[i])))
			return true;
	return false;
}

/* Whether `field`, straight after `entry`, could be its length, its size or leave to pass. */
static bool resizes(struct field entry, struct field field)
{
	struct prefix address;
	char *end;

	if (*field.text == '/')
		return field.length == 1 || isdigit((unsigned char)field.text[1]);
	if (!isdigit((unsigned char)*field.text))
		return false;

	const unsigned long number = strtoul(field.text, &end, 10);
	if (end != field.text + field.length)
		return false;
	if (!address_scan(entry.text, entry.length, &address))
		return memchr(entry.text, '-', entry.length) && field.length == 3 &&
		       number >= IPFILTER_PERMITS && number <= UINT8_MAX;
	/* Most such numbers count reports. It is in doubt only where the address is a network's. */
	if (number < address.length)
		return !(prefix_first(&address) & host_mask((uint8_t)number));
	return address.family == WEIR_IPV4 && number >= 256 && number % 256 == 0 &&
	       !address.address[3];
}

/* Makes sure that nothing in the rest of the line changes what `entry` means. */
static int check_rest(struct field entry, char *rest, struct error *error)
{
	struct field field;
	int more;

	/* " ; " starts a remark in feeds, but the column after it is still looked at. */
	const bool remark = blank_length(rest) && *skip_blanks(rest) == ';';

	for (bool first = true; (more = next_field(&rest, &field, error)) > 0; first = false) {
		if (is_second_address(field))
			return refuse_second_address(entry, error);
		if (qualifies(field) || (first && resizes(entry, field)))
			return bad_input(error,
			                 "\"%.*s\" may change what the entry covers: write a plain "
			                 "ADDRESS, ADDRESS/LENGTH or FIRST-LAST",
			                 (int)(field.length < 100 ? field.length : 100),
			                 field.text);
		if (remark)
			return 0;
	}
	return more;
}

/* Takes the end of "FIRST - LAST" into `entry`. */
static void extend_to_range(struct field *entry, char **rest)
{
	char *next = skip_blanks(*rest);

	if (entry->quoted)
		return;
	if (*next == '-')
		next = skip_blanks(next + 1);
	else if ((*rest)[-1] != '-')
		return;
	*rest = word_end(next);
	entry->length = (size_t)(*rest - entry->text);
}

/* Terminates `entry`, without the blanks around the dash of a range. */
static char *entry_text(struct field entry)
{
	entry.text[entry.length] = '\0';

	char *dash = strchr(entry.text, '-');
	if (dash) {
		const char *last = skip_blanks(dash + 1);
		char *end = entry.text + trimmed_field(entry.text, dash).length;

		*end = '-';
		memmove(end + 1, last, strlen(last) + 1);
	}
	return entry.text;
}

static int parse_entry(struct field entry, char *rest, struct list_line *parsed,
                       struct error *error)
{
	extend_to_range(&entry, &rest);
	if (check_rest(entry, rest, error))
		return -1;
	*parsed = (struct list_line){LIST_ENTRY, entry_text(entry)};
	return 0;
}

/* `rest` follows the name of the set. */
static int parse_ipset_create(char *rest, struct error *error)
{
	struct field type = {0};

	if (next_field(&rest, &type, error) < 0)
		return -1;
	if ((!field_is(type, "hash:ip") && !field_is(type, "hash:net") &&
	     !field_is(type, "bitmap:ip")) ||
	    *rest == ',' || strstr(rest, "netmask") || strstr(rest, "bitmask"))
		return bad_input(error, "this ipset is not one of plain addresses: use hash:ip, "
		                        "hash:net or bitmap:ip, without a netmask");
	return 0;
}

static int parse_ipset_add(char *rest, struct list_line *parsed, struct error *error)
{
	struct field entry;
	const int found = next_field(&rest, &entry, error);

	if (found < 0)
		return -1;
	if (!found || *rest == ',')
		return bad_input(error, "this ipset entry is not a plain address: write add SET "
		                        "ADDRESS, with no port or second part");
	return parse_entry(entry, rest, parsed, error);
}

/* A host name or a mistyped address is no title. */
static bool looks_like_entry(struct field field)
{
	if (isdigit((unsigned char)*field.text) || *field.text == ':')
		return true;
	for (size_t i = 0; i + 1 < field.length && !blank_length(field.text + i); i++)
		if (field.text[i] == '.' || field.text[i] == ':')
			return true;
	return false;
}

static int parse_fields(char *line, struct list_line *parsed, struct error *error)
{
	struct field first;
	struct field set;
	char *rest = line;
	const int found = next_field(&rest, &first, error);

	if (found <= 0 || starts_comment(first.text))
		return found < 0 ? -1 : 0;
	if (looks_like_entry(first))
		return parse_entry(first, rest, parsed, error);
	if (field_is(first, "add") && next_field(&rest, &set, error) > 0)
		return parse_ipset_add(rest, parsed, error);
	if (field_is(first, "create") && next_field(&rest, &set, error) > 0)
		return parse_ipset_create(rest, error);
	if (mentions_address((struct field){.text = first.text, .length = strlen(first.text)}))
		return refuse_later_address(error);
	first.text[first.length] = '\0';
	if (first.length)
		*parsed = (struct list_line){LIST_TITLE, first.text};
	return 0;
}

int list_line_parse(char *line, struct list_line *parsed, struct error *error)
{
	*parsed = (struct list_line){.kind = LIST_BLANK};
	line = skip_blanks(line);
	switch (*line) {
	case ';':
		return 0;
	case '{':
		return list_json_parse(line, parsed, error);
	case '<':
		return bad_input(error, "this is a web page, not a list: check the download");
	case '[':
		return bad_input(error, "an array or a section is not a list: write one address, "
		                        "or one JSON object, a line");
	default:
		return parse_fields(line, parsed, error);
	}
}
