#include <ctype.h>
#include <stdlib.h>

#include "policy/bounds.h"
#include "policy/parser.h"

/* No line has room for more: the shortest is "::," and they soon run out. */
#define MAX_RULE_PREFIXES (MAX_LINE_BYTES / 4)

struct who_draft {
	struct who *who;
	struct prefix prefixes[MAX_RULE_PREFIXES + MAX_RANGE_PREFIXES];
};

/* Copies up to a comma, or a single one in a path. Returns where it stopped. */
static const char *copy_item(const char *at, char *item)
{
	const bool is_path = *at == '@';

	for (; *at && (*at != ',' || (is_path && at[1] == ',')); at++) {
		at += *at == ',';
		*item++ = *at;
	}
	*item = '\0';
	return at;
}

static int add_item(struct parser *parser, const char *item, struct who_draft *draft)
{
	struct who *who = draft->who;

	if (!*item)
		return bad_input(parser->error, "an address is missing beside a comma: write "
		                                "them with no spaces, like 192.0.2.1,192.0.2.2");
	if (*item == '@' && !item[1])
		return bad_input(parser->error, "@ needs a file straight after it, like @drop.txt");
	if (*item == '@')
		return shelf_fetch(parser->shelf, item + 1, &who->lists[who->list_count++],
		                   parser->error);
	if (is_keyword(item, "any"))
		return bad_input(parser->error, "any covers every address: write it alone");
	if (!isdigit((unsigned char)*item) && !strchr(item, ':'))
		return bad_input(parser->error,
		                 WORD " is not an address: write any, one like 192.0.2.7 or "
		                      "2001:db8::/32, or @FILE for a list",
		                 item);

	const int count = range_parse(item, draft->prefixes + who->prefix_count, parser->error);
	if (count < 0)
		return -1;
	who->prefix_count += (uint32_t)count;
	return who->prefix_count > MAX_RULE_PREFIXES ? refuse_long_rule(parser) : 0;
}

static int add_items(struct parser *parser, const char *word, struct who_draft *draft)
{
	char item[MAX_LINE_BYTES + 1];
	size_t most_lists = 0;

	if (strlen(word) > MAX_LINE_BYTES)
		return refuse_long_rule(parser);
	for (const char *at = word; (at = strchr(at, '@')); at++)
		most_lists++;
	draft->who->lists = arena_take(parser->shelf->arena, most_lists * sizeof(struct list));
	if (!draft->who->lists)
		return out_of_memory(parser->error);
	do {
		word = copy_item(word, item);
		if (add_item(parser, item, draft))
			return -1;
	} while (*word++);
	return 0;
}

/* Returns how many are left. */
static uint32_t sort_unique(void *items, uint32_t count, size_t size,
                            int (*compare)(const void *, const void *))
{
	char *bytes = items;
	uint32_t kept = 1;

	if (count < 2)
		return count;
	qsort(items, count, size, compare);
	for (uint32_t i = 1; i < count; i++)
		if (compare(bytes + (kept - 1) * size, bytes + i * size))
			memmove(bytes + kept++ * size, bytes + i * size, size);
	return kept;
}

static int compare_prefixes(const void *a, const void *b)
{
	return prefix_compare(a, b);
}

int parse_who(struct parser *parser, struct who *who)
{
	struct who_draft draft;

	draft.who = who;
	if (accept_word(parser, "any"))
		for (int family = 0; family < WEIR_FAMILIES; family++)
			draft.prefixes[who->prefix_count++] = (struct prefix){.family = family};
	else if (add_items(parser, take(parser), &draft))
		return -1;

	who->list_count =
	        sort_unique(who->lists, who->list_count, sizeof(struct list), list_compare);
	who->prefix_count = sort_unique(draft.prefixes, who->prefix_count, sizeof(struct prefix),
	                                compare_prefixes);
	who->prefixes = arena_copy(parser->shelf->arena, draft.prefixes,
	                           who->prefix_count * sizeof(struct prefix));
	return who->prefixes ? 0 : out_of_memory(parser->error);
}
