#include "policy/rule.h"

#include <netinet/in.h>

static uint32_t count_ipv4(const struct prefix *prefixes, uint32_t count)
{
	uint32_t low = 0;

	while (low < count) {
		const uint32_t middle = low + (count - low) / 2;

		if (prefixes[middle].family == WEIR_IPV4)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

struct prefix_run match_part(const struct match *match, uint32_t part, enum weir_family family)
{
	const struct who *who = &match->who;
	const struct prefix *prefixes = part ? who->lists[part - 1].prefixes : who->prefixes;
	const uint32_t count = part ? who->lists[part - 1].count : who->prefix_count;

	if (!count || (match->filtered && match->filter.family != family))
		return (struct prefix_run){0};

	const uint32_t ipv4 = count_ipv4(prefixes, count);
	if (family == WEIR_IPV4)
		return (struct prefix_run){prefixes, ipv4};
	return (struct prefix_run){prefixes + ipv4, count - ipv4};
}

uint32_t match_size(const struct match *match, enum weir_family family)
{
	uint32_t size = 0;

	for (uint32_t part = 0; part <= match->who.list_count; part++)
		size += match_part(match, part, family).count;
	return size;
}

const struct list *rule_empty_list(const struct rule *rule)
{
	for (uint32_t i = 0; i < rule->match.who.list_count; i++)
		if (!rule->match.who.lists[i].count)
			return &rule->match.who.lists[i];
	return NULL;
}

static bool ports_cover(const struct ports *outer, const struct ports *inner)
{
	uint32_t at = 0;

	if (!outer->count || !inner->count)
		return !outer->count;
	for (uint32_t i = 0; i < inner->count; i++) {
		while (at < outer->count && outer->ranges[at].last < inner->ranges[i].last)
			at++;
		if (at == outer->count || outer->ranges[at].first > inner->ranges[i].first)
			return false;
	}
	return true;
}

static bool protocol_covers(uint16_t outer, uint16_t inner)
{
	return outer == PROTOCOL_ANY || outer == inner ||
	       (outer == PROTOCOL_TCP_OR_UDP && (inner == IPPROTO_TCP || inner == IPPROTO_UDP));
}

bool selector_covers(const struct selector *outer, const struct selector *inner)
{
	return protocol_covers(outer->protocol, inner->protocol) && (!outer->syn || inner->syn) &&
	       ports_cover(&outer->ports[WEIR_FROM], &inner->ports[WEIR_FROM]) &&
	       ports_cover(&outer->ports[WEIR_TO], &inner->ports[WEIR_TO]);
}
