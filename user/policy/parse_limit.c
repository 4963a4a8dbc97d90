#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "policy/check.h"
#include "policy/parser.h"
#include "policy/quantity.h"

#define DEFAULT_BURST_NS (250 * NS_PER_MS)
#define LEAST_DEFAULT_BURST 5 /* packets */
#define FULL_FRAME 1514
#define DEFAULT_DELAY_NS (50 * NS_PER_MS)
#define BURST_NOT_GIVEN UINT64_MAX

static bool next_is_number(const struct parser *parser)
{
	return isdigit((unsigned char)*peek(parser));
}

static int parse_burst(struct parser *parser, enum weir_unit unit, struct rate *rate)
{
	const char *word = take_value(parser, "a size");

	if (!word || burst_parse(word, unit, &rate->burst, parser->error))
		return -1;
	if (unit == WEIR_PACKETS)
		accept_word(parser, "packets"); /* as in nft */
	return 0;
}

static int parse_rate(struct parser *parser, struct rate rates[WEIR_UNITS])
{
	const char *word = take(parser);
	struct written_rate written;

	if (rate_parse(word, &written, parser->error))
		return -1;

	struct rate *rate = &rates[written.unit];
	if (rate->amount)
		return refuse_repeat(parser,
		                     written.unit == WEIR_PACKETS ? "packet rate" : "bit rate");
	*rate = (struct rate){written.amount, written.period_ns, BURST_NOT_GIVEN, false};
	rate->stepped = accept_word(parser, "stepped");
	if (accept_word(parser, "burst") && parse_burst(parser, written.unit, rate))
		return -1;
	rate->stepped = rate->stepped || accept_word(parser, "stepped");
	if (rate->stepped && written.stretched)
		return bad_input(parser->error,
		                 WORD " cannot be stepped: write whole packets a step, like 6/3s",
		                 word);
	return 0;
}

static int parse_total(struct parser *parser, struct limit_draft *draft)
{
	draft->rates = draft->rule->total;
	if (!next_is_number(parser))
		return bad_input(parser->error, "total needs a rate after it, like 1gbit");
	return parse_rate(parser, draft->rates);
}

static bool scan_per(const char *at, struct limit_draft *draft)
{
	for (char *end; draft->per_count < WEIR_FAMILIES; at = end + 1) {
		if (at[0] != '/' || !isdigit((unsigned char)at[1]))
			return false;

		const unsigned long length = strtoul(at + 1, &end, 10);
		if (length > 128)
			return false;
		draft->per[draft->per_count++] = (uint8_t)length;
		if (*end != ',')
			return !*end;
	}
	return false;
}

static int parse_per(struct parser *parser, struct limit_draft *draft)
{
	if (draft->per_count)
		return refuse_repeat(parser, "grouping");

	const char *word = take_value(parser, "prefix lengths, like /24,/56,");
	if (!word)
		return -1;
	if (!scan_per(word, draft))
		return bad_input(parser->error,
		                 "per " WORD " is not one or two prefix lengths: write /24, or "
		                 "/24,/56 for IPv4 and IPv6",
		                 word);
	return 0;
}

int finish_per(struct parser *parser, const struct limit_draft *draft)
{
	struct rule *rule = draft->rule;

	if (draft->per_count == WEIR_FAMILIES) {
		memcpy(rule->per, draft->per, sizeof(rule->per));
	} else if (draft->per_count) {
		const bool ipv4 = match_size(&rule->match, WEIR_IPV4);
		const bool ipv6 = match_size(&rule->match, WEIR_IPV6);

		if (ipv4 && ipv6)
			return bad_input(parser->error,
			                 "the rule covers IPv4 and IPv6, so per needs a length for "
			                 "each: write both, like per /24,/56");
		/* With only an empty list to go by, the length decides. */
		rule->per[ipv6 || (!ipv4 && draft->per[0] > 32)] = draft->per[0];
	}
	if (rule_per(rule, WEIR_IPV4) > 32)
		return bad_input(parser->error, "per /%u is too long for IPv4: write /0 to /32",
		                 rule->per[WEIR_IPV4]);
	return 0;
}

static bool scan_mark(const char *word, struct action *action)
{
	char value[32];
	const char *slash = strchrnul(word, '/');

	action->mark_mask = UINT32_MAX;
	return snprintf(value, sizeof(value), "%.*s", (int)(slash - word), word) <
	               (int)sizeof(value) &&
	       number_scan(value, UINT32_MAX, &action->mark) &&
	       (!*slash || number_scan(slash + 1, UINT32_MAX, &action->mark_mask));
}

static int parse_mark(struct parser *parser, struct action *action)
{
	const char *word = take_value(parser, "a number, like 7 or 0x10/0xf0,");

	if (!word)
		return -1;
	if (!scan_mark(word, action))
		return bad_input(parser->error,
		                 WORD " is not a mark: write 32-bit numbers, like 7 or 0x10/0xf0",
		                 word);
	if (!action->mark_mask || action->mark & ~action->mark_mask)
		return bad_input(parser->error,
		                 "the mask of mark " WORD " leaves out the bits to set: widen it",
		                 word);
	return 0;
}

static int parse_dscp(struct parser *parser, struct action *action)
{
	const char *word = take_value(parser, "a class, like cs1, or a number");

	if (!word)
		return -1;

	const int named = keyword_value(dscp_keywords, word);
	uint32_t number = (uint32_t)named;
	if (named < 0 && !number_scan(word, MAX_DSCP, &number))
		return bad_input(parser->error,
		                 WORD " is not a DSCP: write cs0 to cs7, af11 to af43, ef, va, le, "
		                      "or 0 to 63",
		                 word);
	action->dscp = (uint8_t)number;
	return 0;
}

static int parse_time(struct parser *parser, struct action *action)
{
	const char *word = take_value(parser, "a time, like 10min,");

	return word ? time_parse(word, &action->time_ns, parser->error) : -1;
}

static int parse_action(struct parser *parser, enum weir_action kind, struct limit_draft *draft)
{
	struct action *action = &draft->rule->action;

	if (draft->has_action)
		return refuse_repeat(parser, "action");
	draft->has_action = true;
	action->kind = kind;
	switch (kind) {
	case WEIR_MARK:
		return parse_mark(parser, action);
	case WEIR_DSCP:
		return parse_dscp(parser, action);
	case WEIR_BAN:
		return parse_time(parser, action);
	case WEIR_DELAY:
		action->time_ns = DEFAULT_DELAY_NS;
		return next_is_number(parser) ? parse_time(parser, action) : 0;
	default:
		return 0;
	}
}

int parse_limit_clause(struct parser *parser, struct limit_draft *draft)
{
	if (next_is_number(parser))
		return clause_taken(parse_rate(parser, draft->rates));
	if (accept_word(parser, "total"))
		return clause_taken(parse_total(parser, draft));
	if (accept_word(parser, "per"))
		return clause_taken(parse_per(parser, draft));

	const int action = accept_one_of(parser, action_keywords);
	return action < 0 ? 0 : clause_taken(parse_action(parser, action, draft));
}

static uint64_t default_burst(const struct rate *rate, enum weir_unit unit)
{
	const uint64_t least = LEAST_DEFAULT_BURST * (unit == WEIR_BYTES ? FULL_FRAME : 1ULL);
	const uint128 divisor = (uint128)rate->period_ns * (unit == WEIR_BYTES ? 8 : 1);
	const uint64_t span = rate->stepped && rate->period_ns > DEFAULT_BURST_NS
	                              ? rate->period_ns
	                              : DEFAULT_BURST_NS;
	const uint128 burst = ((uint128)rate->amount * span + divisor - 1) / divisor;

	/* Only a rate that is about to be refused has a burst that does not fit. */
	return burst < least ? least : (uint64_t)burst;
}

static void fill_bursts(struct rate rates[WEIR_UNITS], bool delays)
{
	for (int unit = 0; unit < WEIR_UNITS; unit++)
		if (rates[unit].amount && rates[unit].burst == BURST_NOT_GIVEN)
			rates[unit].burst = delays ? 0 : default_burst(&rates[unit], unit);
}

int finish_rates(struct parser *parser, struct rule *rule)
{
	fill_bursts(rule->own, rule->action.kind == WEIR_DELAY);
	fill_bursts(rule->total, rule->action.kind == WEIR_DELAY);
	return limit_check(rule, parser->error);
}
