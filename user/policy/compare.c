#include "policy/compare.h"

#include <string.h>

static uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
	return hash ^ hash >> 32;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
	const uint8_t *at = bytes;
	uint64_t word;
	uint64_t rest = 0;

	for (; count >= sizeof(word); count -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_word(hash, word);
	}
	if (count)
		memcpy(&rest, at, count);
	return hash_word(hash + count, rest);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, strlen(text));
}

static int ports_compare(const struct ports *a, const struct ports *b)
{
	if (a->count != b->count || !a->count)
		return (int)a->count - (int)b->count;
	return memcmp(a->ranges, b->ranges, a->count * sizeof(*a->ranges));
}

int selector_compare(const struct selector *a, const struct selector *b)
{
	int order = a->protocol != b->protocol ? a->protocol - b->protocol : a->syn - b->syn;

	for (int side = 0; !order && side < WEIR_SIDES; side++)
		order = ports_compare(&a->ports[side], &b->ports[side]);
	return order;
}

int filter_compare(const struct match *a, const struct match *b)
{
	if (a->side != b->side)
		return a->side - b->side;
	if (!a->filtered || !b->filtered)
		return a->filtered - b->filtered;
	return prefix_compare(&a->filter, &b->filter);
}

static bool same_prefixes(const struct prefix *a, const struct prefix *b, uint32_t count)
{
	return a == b || !count || !memcmp(a, b, count * sizeof(*a));
}

static bool same_who(const struct who *a, const struct who *b)
{
	if (a->prefix_count != b->prefix_count || a->list_count != b->list_count)
		return false;
	for (uint32_t i = 0; i < a->list_count; i++)
		if (strcmp(a->lists[i].path, b->lists[i].path) != 0)
			return false;
	return same_prefixes(a->prefixes, b->prefixes, a->prefix_count);
}

bool same_verb_and_match(const struct rule *a, const struct rule *b)
{
	return a->verb == b->verb && a->match.direction == b->match.direction &&
	       same_who(&a->match.who, &b->match.who) && !filter_compare(&a->match, &b->match) &&
	       !selector_compare(&a->match.selector, &b->match.selector);
}

static uint64_t hash_verb_and_match(const struct rule *rule)
{
	const struct match *match = &rule->match;
	const struct ports *ports = match->selector.ports;
	const uint16_t kind[] = {rule->verb,  rule_monitors(rule),      match->direction,
	                         match->side, match->selector.protocol, match->selector.syn};
	uint64_t hash = hash_bytes(0, kind, sizeof(kind));

	hash = hash_bytes(hash, match->who.prefixes,
	                  match->who.prefix_count * sizeof(struct prefix));
	for (uint32_t i = 0; i < match->who.list_count; i++)
		hash = hash_text(hash, match->who.lists[i].path);
	for (int side = 0; side < WEIR_SIDES; side++)
		hash = hash_bytes(hash, ports[side].ranges,
		                  ports[side].count * sizeof(struct port_range));
	return match->filtered ? hash_bytes(hash, &match->filter, sizeof(match->filter)) : hash;
}

static bool same_name(const struct rule *a, const struct rule *b)
{
	return a->name == b->name || (a->name && b->name && !strcmp(a->name, b->name));
}

static bool same_identity(const struct rule *a, const struct rule *b)
{
	if (a->name || b->name)
		return a->match.direction == b->match.direction && same_name(a, b);
	return same_verb_and_match(a, b) && rule_monitors(a) == rule_monitors(b);
}

static uint64_t hash_identity(const struct rule *rule)
{
	return rule->name ? hash_text(rule->match.direction, rule->name)
	                  : hash_verb_and_match(rule);
}

static bool same_lineage(const struct rule *a, const struct rule *b)
{
	return same_verb_and_match(a, b) && rule_monitors(a) == rule_monitors(b) &&
	       !memcmp(a->per, b->per, sizeof(a->per));
}

static uint64_t hash_lineage(const struct rule *rule)
{
	return hash_bytes(hash_verb_and_match(rule), rule->per, sizeof(rule->per));
}

static bool same_identity_and_lineage(const struct rule *a, const struct rule *b)
{
	return same_name(a, b) && same_lineage(a, b);
}

const struct likeness by_identity = {same_identity, hash_identity};
const struct likeness by_lineage = {same_lineage, hash_lineage};
const struct likeness by_identity_and_lineage = {same_identity_and_lineage, hash_identity};

static bool same_rates(const struct rate a[WEIR_UNITS], const struct rate b[WEIR_UNITS])
{
	for (int unit = 0; unit < WEIR_UNITS; unit++)
		if (a[unit].amount != b[unit].amount || a[unit].period_ns != b[unit].period_ns ||
		    a[unit].burst != b[unit].burst || a[unit].stepped != b[unit].stepped)
			return false;
	return true;
}

static bool same_action(const struct action *a, const struct action *b)
{
	return a->kind == b->kind && a->dscp == b->dscp && a->mark == b->mark &&
	       a->mark_mask == b->mark_mask && a->time_ns == b->time_ns;
}

static bool same_entries(const struct who *a, const struct who *b)
{
	for (uint32_t i = 0; i < a->list_count; i++)
		if (a->lists[i].count != b->lists[i].count ||
		    !same_prefixes(a->lists[i].prefixes, b->lists[i].prefixes, a->lists[i].count))
			return false;
	return true;
}

bool rule_equal(const struct rule *a, const struct rule *b)
{
	return same_identity_and_lineage(a, b) && same_rates(a->own, b->own) &&
	       same_rates(a->total, b->total) && same_action(&a->action, &b->action) &&
	       same_entries(&a->match.who, &b->match.who);
}
