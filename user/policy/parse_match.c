#include <ctype.h>
#include <netinet/in.h>
#include <stdlib.h>

#include "policy/check.h"
#include "policy/format.h"
#include "policy/parser.h"
#include "policy/quantity.h"

static bool starts_clause(const char *word)
{
	struct written_rate rate;
	struct error ignored;

	return keyword_value(protocol_keywords, word) >= 0 ||
	       keyword_value(port_keywords, word) >= 0 || is_keyword(word, "proto") ||
	       is_keyword(word, "syn") || is_keyword(word, "per") || is_keyword(word, "total") ||
	       !rate_parse(word, &rate, &ignored);
}

int parse_subject(struct parser *parser, struct match *match)
{
	const int direction = accept_one_of(parser, direction_keywords);
	const int side = accept_one_of(parser, side_keywords);
	const char *who = peek(parser);

	match->side = side < 0 ? WEIR_FROM : (uint8_t)side;
	match->direction = match->side == WEIR_FROM ? WEIR_IN : WEIR_OUT;
	if (direction >= 0)
		match->direction = (uint8_t)direction;
	match->selector.protocol = PROTOCOL_ANY;

	if (*who && !parse_who(parser, &match->who))
		return 0;
	if (!*who || starts_clause(who))
		return bad_input(parser->error, "the rule must first say whose traffic it covers: "
		                                "write any, an address, a prefix or @FILE");
	return -1;
}

static int parse_filter(struct parser *parser, int side, struct match *match)
{
	if (side == match->side || match->filtered)
		return refuse_repeat(parser, side == WEIR_FROM ? "source" : "destination");

	const char *word = take_value(parser, "an address or a prefix");
	if (!word)
		return -1;
	if (is_keyword(word, "any"))
		return 0;
	if (strpbrk(word, ",@") || (strchr(word, '-') && isdigit((unsigned char)*word)))
		return bad_input(parser->error,
		                 "the second address, " WORD ", must be one address or prefix: "
		                 "write a rule for each",
		                 word);
	match->filtered = true;
	return prefix_parse(word, &match->filter, parser->error);
}

/* `protocol` is negative if its number follows. */
static int parse_protocol(struct parser *parser, int protocol, struct selector *selector)
{
	uint32_t number = (uint32_t)protocol;

	if (selector->protocol != PROTOCOL_ANY)
		return refuse_repeat(parser, "protocol");
	if (protocol < 0) {
		const char *word = take_value(parser, "a number from 0 to 255");

		if (!word)
			return -1;
		if (!number_scan(word, UINT8_MAX, &number))
			return bad_input(parser->error,
			                 WORD " is not a protocol number: write 0 to 255", word);
	}
	selector->protocol = (uint16_t)number;
	return 0;
}

static bool scan_port(const char **at, uint16_t *port)
{
	char *end;
	const unsigned long value = strtoul(*at, &end, 10);

	if (!isdigit((unsigned char)**at) || value > UINT16_MAX)
		return false;
	*at = end;
	*port = (uint16_t)value;
	return true;
}

static bool scan_port_range(const char **at, struct port_range *range)
{
	if (!scan_port(at, &range->first))
		return false;
	range->last = range->first;
	if (**at == '-') {
		++*at;
		if (!scan_port(at, &range->last))
			return false;
	}
	return range->first <= range->last && (!**at || **at == ',');
}

static int compare_port_ranges(const void *a, const void *b)
{
	return ((const struct port_range *)a)->first - ((const struct port_range *)b)->first;
}

/* Returns how many are left. */
static uint32_t merge_port_ranges(struct port_range *ranges, uint32_t count)
{
	struct port_range *last = ranges;

	qsort(ranges, count, sizeof(*ranges), compare_port_ranges);
	for (uint32_t i = 1; i < count; i++) {
		if (ranges[i].first > last->last + 1)
			*++last = ranges[i];
		else if (ranges[i].last > last->last)
			last->last = ranges[i].last;
	}
	return (uint32_t)(last - ranges) + 1;
}

static int parse_ports(struct parser *parser, struct ports *ports)
{
	struct port_range ranges[MAX_PORT_RANGES];
	uint32_t count = 0;

	if (ports->count)
		return refuse_repeat(parser, "list of those ports");

	const char *word = take_value(parser, "ports, like 53 or 80,443,8000-8100,");
	const char *at = word;
	if (!word)
		return -1;
	do {
		if (count == MAX_PORT_RANGES)
			return bad_input(parser->error,
			                 "more than %d ports or ranges in a list: join them into "
			                 "ranges, like 8000-8100",
			                 MAX_PORT_RANGES);
		if (!scan_port_range(&at, &ranges[count++]))
			return bad_input(parser->error,
			                 WORD " is not a list of ports: write numbers up to 65535 "
			                      "and rising ranges, like 80,443,8000-8100",
			                 word);
	} while (*at++);
	ports->count = merge_port_ranges(ranges, count);
	ports->ranges = arena_copy(parser->shelf->arena, ranges, ports->count * sizeof(*ranges));
	return ports->ranges ? 0 : out_of_memory(parser->error);
}

int parse_match_clause(struct parser *parser, struct match *match)
{
	struct selector *selector = &match->selector;
	int value = accept_one_of(parser, side_keywords);

	if (value >= 0)
		return clause_taken(parse_filter(parser, value, match));
	value = accept_one_of(parser, port_keywords);
	if (value >= 0)
		return clause_taken(parse_ports(parser, &selector->ports[value]));
	value = accept_one_of(parser, protocol_keywords);
	if (value >= 0 || accept_word(parser, "proto"))
		return clause_taken(parse_protocol(parser, value, selector));
	if (!accept_word(parser, "syn"))
		return 0;
	selector->syn = true;
	return 1;
}

int finish_match(struct parser *parser, struct match *match)
{
	struct selector *selector = &match->selector;
	char filter[PREFIX_TEXT_SIZE];

	if (selector->protocol == PROTOCOL_ANY && selector->syn)
		selector->protocol = IPPROTO_TCP;
	if (selector->protocol == PROTOCOL_ANY &&
	    (selector->ports[WEIR_FROM].count || selector->ports[WEIR_TO].count))
		selector->protocol = PROTOCOL_TCP_OR_UDP;
	if (match->filtered && !match->who.list_count && !match_size(match, match->filter.family))
		return bad_input(parser->error,
		                 "no packet is both IPv4 and IPv6: give addresses of the same "
		                 "family as %s",
		                 prefix_format(&match->filter, filter));
	return selector_check(selector, parser->error);
}
