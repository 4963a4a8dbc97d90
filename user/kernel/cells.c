#include "kernel/cells.h"

#include <netinet/in.h>
#include <sys/param.h>

#define PROTOCOLS 256
#define PORTS 65536
/* An index has a cell for every few spans, and more while that keeps it small. */
#define SPANS_PER_CELL 2
#define SMALL_INDEX_CELLS 1024
#define SMALL_INDEX_SPARSENESS 16

static uint32_t cells_claim(struct cells *cells, uint32_t count)
{
	cells->used += count;
	return cells->used - count;
}

static bool needs_ports(const struct selector *selector)
{
	return selector->syn || selector->ports[WEIR_FROM].count || selector->ports[WEIR_TO].count;
}

bool selector_matches_all(const struct selector *selector)
{
	return selector->protocol == PROTOCOL_ANY && !needs_ports(selector);
}

static bool matches_protocol(const struct selector *selector, int family, int protocol)
{
	switch (selector->protocol) {
	case PROTOCOL_ANY:
		return true;
	case PROTOCOL_ICMP:
		return protocol == (family == WEIR_IPV4 ? IPPROTO_ICMP : IPPROTO_ICMPV6);
	case PROTOCOL_TCP_OR_UDP:
		return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
	default:
		return protocol == selector->protocol;
	}
}

struct weir_selectors selectors_lay_out(const struct plan *plan, struct cells *cells)
{
	struct weir_selectors selectors = {};

	for (uint32_t i = 0; i < plan->selector_count; i++) {
		const struct selector *selector = plan->selectors[i].selector;

		selectors.allows |= (uint64_t)plan->selectors[i].allows << i;
		selectors.need_protocol |= (uint64_t)!selector_matches_all(selector) << i;
		selectors.need_ports |= (uint64_t)needs_ports(selector) << i;
		selectors.need_syn |= (uint64_t)selector->syn << i;
		for (int family = 0; family < WEIR_FAMILIES; family++)
			for (int protocol = 0; protocol < PROTOCOLS; protocol++)
				selectors.by_protocol[family][protocol] |=
				        (uint64_t)matches_protocol(selector, family, protocol) << i;
		for (int side = 0; side < WEIR_SIDES; side++)
			if (selector->ports[side].count && !selectors.by_port[side])
				selectors.by_port[side] = cells_claim(cells, PORTS);
	}
	return selectors;
}

/* Marks where each range starts and ends, then carries the marks along. The table is indexed by
 * ports as they are on the wire. */
static void fill_ports(const struct plan *plan, int side, uint64_t *by_port)
{
	for (uint32_t i = 0; i < plan->selector_count; i++) {
		const struct ports *ports = &plan->selectors[i].selector->ports[side];

		by_port[0] ^= (uint64_t)!ports->count << i;
		for (uint32_t range = 0; range < ports->count; range++) {
			by_port[htons(ports->ranges[range].first)] ^= 1ULL << i;
			if (ports->ranges[range].last < PORTS - 1)
				by_port[htons(ports->ranges[range].last + 1)] ^= 1ULL << i;
		}
	}
	for (uint32_t port = 1; port < PORTS; port++)
		by_port[htons(port)] ^= by_port[htons(port - 1)];
}

void selectors_fill(const struct plan *plan, const struct weir_selectors *selectors,
                    const struct cells *cells)
{
	for (int side = 0; side < WEIR_SIDES; side++)
		if (selectors->by_port[side])
			fill_ports(plan, side, &cells->at[selectors->by_port[side]]);
}

static uint32_t span_cells(enum weir_family family)
{
	return family == WEIR_IPV4 ? 1 : WEIR_IPV6_SPAN_CELLS;
}

/* The index covers only the addresses from the second span to the last, with a cell to spare on
 * each side for all the rest. */
struct weir_table table_lay_out(const struct plan_group *group, enum weir_family family,
                                struct cells *cells)
{
	const uint32_t count = group->span_count;
	const uint32_t most =
	        MAX(count / SPANS_PER_CELL, MIN(count * SMALL_INDEX_SPARSENESS, SMALL_INDEX_CELLS));
	struct weir_table table = {.shift = family == WEIR_IPV4 ? 32 : 0};
	uint64_t highest;

	if (count == 1)
		return (struct weir_table){};
	highest = group->spans[count - 1].high;
	while ((highest - group->spans[1].high) >> table.shift >= most)
		table.shift++;
	table.lowest = (MAX(group->spans[1].high >> table.shift, 1) - 1) << table.shift;
	table.index_size = ((highest - table.lowest) >> table.shift) + 2;
	table.index = cells_claim(cells, table.index_size);
	table.spans = cells_claim(cells, count * span_cells(family));
	if (table.shift >= WEIR_PART_BITS)
		table.sieve = cells_claim(
		        cells, (table.index_size >> (WEIR_WORD_PART_BITS - WEIR_PART_BITS)) + 1);
	return table;
}

static uint32_t step_of(const struct plan_span *span, const uint32_t *chains)
{
	return span->target == NO_TARGET ? 0 : chains[span->target];
}

static void fill_spans(const struct plan_group *group, enum weir_family family,
                       const uint32_t *chains, uint64_t *cell)
{
	for (uint32_t i = 0; i < group->span_count; i++) {
		const struct plan_span *span = &group->spans[i];

		if (family == WEIR_IPV6) {
			*cell++ = span->high;
			*cell++ = span->low;
		}
		*cell++ = (family == WEIR_IPV4 ? span->high : 0) | step_of(span, chains);
	}
}

static uint64_t part_of(const struct weir_table *table, uint64_t high)
{
	return (MAX(high, table->lowest) - table->lowest) >> (table->shift - WEIR_PART_BITS);
}

/* Many parts would fill a word anyway. */
static void sift(uint64_t *sieve, uint64_t part, uint64_t last)
{
	while (part <= last) {
		const uint64_t word = part >> WEIR_WORD_PART_BITS;
		const uint64_t end = MIN(last + 1, (word + 1) << WEIR_WORD_PART_BITS);

		if (end - part > 64) {
			sieve[word] = UINT64_MAX;
			part = end;
		}
		for (; part < end; part++)
			sieve[word] |= weir_sieve_bits(part);
	}
}

static void fill_sieve(const struct plan_group *group, const struct weir_table *table,
                       uint64_t *sieve)
{
	for (uint32_t i = 0; i < group->span_count; i++) {
		const struct plan_span *next = &group->spans[i + 1];
		uint64_t last = ((uint64_t)table->index_size << WEIR_PART_BITS) - 1;

		if (group->spans[i].target == NO_TARGET)
			continue;
		if (i + 1 < group->span_count)
			last = part_of(table, next->high - !next->low);
		sift(sieve, part_of(table, group->spans[i].high), last);
	}
}

uint32_t table_fill(const struct plan_group *group, enum weir_family family, const uint32_t *chains,
                    const struct weir_table *table, const struct cells *cells)
{
	const struct plan_span *spans = group->spans;
	uint32_t most_further = 0;
	uint32_t last = 0;

	fill_spans(group, family, chains, &cells->at[table->spans]);
	if (table->sieve)
		fill_sieve(group, table, &cells->at[table->sieve]);
	for (uint64_t place = 0; place < table->index_size; place++) {
		const uint64_t start = table->lowest + (place << table->shift);
		uint32_t first = last;

		while (last + 1 < group->span_count &&
		       (spans[last + 1].high - table->lowest) >> table->shift == place) {
			last++;
			if (place && spans[last].high == start && !spans[last].low)
				first = last;
		}
		cells->at[table->index + place] = first == last
		                                          ? step_of(&spans[first], chains)
		                                          : (uint64_t)(last - first) << 32 | first;
		most_further |= last - first;
	}
	return most_further ? 32 - __builtin_clz(most_further) : 0;
}
