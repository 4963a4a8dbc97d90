#include "policy/check.h"

#include <netinet/in.h>

#include "policy/address.h"
#include "policy/format.h"

#define MIN_BIT_RATE 8

static bool has_ports(uint16_t protocol)
{
	return protocol == PROTOCOL_TCP_OR_UDP || protocol == IPPROTO_TCP ||
	       protocol == IPPROTO_UDP || protocol == IPPROTO_DCCP || protocol == IPPROTO_SCTP ||
	       protocol == IPPROTO_UDPLITE;
}

int selector_check(const struct selector *selector, struct error *error)
{
	if (selector->syn && selector->protocol != IPPROTO_TCP)
		return bad_input(error, "syn is a flag of tcp: write tcp, or leave syn out");
	if ((selector->ports[WEIR_FROM].count || selector->ports[WEIR_TO].count) &&
	    !has_ports(selector->protocol))
		return bad_input(error, "that protocol has no ports: they go with tcp, udp, or "
		                        "proto 33, 132 or 136");
	return 0;
}

/* Why `rate` cannot be had, or NULL. */
static const char *rate_fault(const struct rate *rate, enum weir_unit unit, bool delays)
{
	const bool packets = unit == WEIR_PACKETS;
	const uint128 scaled = (uint128)rate->amount * NS_PER_S;
	const uint128 period = rate->period_ns;

	if (scaled > period * (packets ? WEIR_MAX_PACKET_RATE : WEIR_MAX_BIT_RATE))
		return packets ? "is too fast: the most is 1000mpps"
		               : "is too fast: the most is 1tbit";
	if (!packets && scaled < period * MIN_BIT_RATE)
		return "is too slow: the least is 8bit";
	if (rate->burst > (packets ? WEIR_MAX_PACKET_BURST : WEIR_MAX_BYTE_BURST))
		return packets ? "has too large a burst: the most is 1000000000"
		               : "has too large a burst: the most is 16384gb";
	if (!rate->burst && !delays)
		return "has a burst of zero, which only delay can have: raise it, or leave it out";
	if (rate->stepped && delays)
		return "is stepped, but delay releases at a constant rate: leave one of them out";
	return NULL;
}

static int check_rates(const struct rate rates[WEIR_UNITS], bool delays, struct error *error)
{
	char text[QUANTITY_TEXT_SIZE];

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const struct rate *rate = &rates[unit];
		const char *fault = rate->amount ? rate_fault(rate, unit, delays) : NULL;

		if (fault)
			return bad_input(error, "%s %s", rate_format(rate, unit, text), fault);
	}
	return 0;
}

int limit_check(const struct rule *rule, struct error *error)
{
	const struct action *action = &rule->action;
	const bool delays = action->kind == WEIR_DELAY;

	if (!has_rate(rule->own) && !has_rate(rule->total))
		return bad_input(error, "a limit needs a rate: add one like 100pps or 10mbit");
	if (action->kind == WEIR_BAN && !has_rate(rule->own))
		return bad_input(error, "a total never bans: add a rate for each source before it");
	if (delays && action->time_ns > WEIR_MAX_DELAY_NS)
		return bad_input(error, "that delay is too long: the most is %llus",
		                 WEIR_MAX_DELAY_NS / NS_PER_S);
	if (check_rates(rule->own, delays, error))
		return -1;
	return check_rates(rule->total, delays, error);
}

int refuse_too_many_listed(struct error *error)
{
	return bad_input(
	        error,
	        "more than %d listed prefixes on one interface: shorten the lists, or name "
	        "them in fewer rules",
	        MAX_LISTED_PREFIXES);
}

int census_add(struct census *census, const struct rule *rule, struct error *error)
{
	const struct who *who = &rule->match.who;

	census->rules++;
	census->limits += rule->verb == WEIR_LIMIT;
	census->written += who->prefix_count;
	for (uint32_t i = 0; i < who->list_count; i++)
		census->listed += who->lists[i].count;

	if (census->limits > MAX_LIMIT_RULES)
		return bad_input(
		        error,
		        "more than %d limit rules on one interface: put addresses with the "
		        "same rate in a list",
		        MAX_LIMIT_RULES);
	if (census->rules > WEIR_MAX_RULES)
		return bad_input(error,
		                 "more than %d rules on one interface: put the addresses in lists",
		                 WEIR_MAX_RULES);
	if (census->written > MAX_WRITTEN_PREFIXES)
		return bad_input(error,
		                 "more than %d prefixes written in rules on one interface: use "
		                 "fewer, wider ones",
		                 MAX_WRITTEN_PREFIXES);
	return census->listed > MAX_LISTED_PREFIXES ? refuse_too_many_listed(error) : 0;
}
