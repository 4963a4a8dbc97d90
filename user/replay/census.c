#include "replay/census.h"

#include <stdlib.h>
#include <string.h>

#include "policy/arena.h"
#include "shared/hash.h"

#define SLOT_BITS 19
#define SLOTS (1UL << SLOT_BITS)
#define MOST_ENTRIES (SLOTS / 4 * 3)

_Static_assert(MOST_ENTRIES > 2 * WEIR_MAX_RULES, "thin() must find rules with several sources");

bool census_start(struct census *census, uint32_t rule_count)
{
	census->entries = bulk_alloc(SLOTS * sizeof(*census->entries));
	census->rules = calloc(rule_count + 1, sizeof(*census->rules));
	census->rule_count = rule_count;
	if (census->entries)
		memset(census->entries, 0, SLOTS * sizeof(*census->entries));
	return census->entries && census->rules;
}

void census_free(struct census *census)
{
	free(census->entries);
	free(census->rules);
}

static bool is_sampled(const struct census *census, uint32_t rule, uint64_t key)
{
	return __builtin_clzll(weir_hash_finish(key) | 1) >= census->rules[rule].thinnings;
}

static struct census_entry *find_slot(const struct census *census, uint64_t key)
{
	size_t slot = key >> (64 - SLOT_BITS);

	while (census->entries[slot].is_used && census->entries[slot].key != key)
		slot = (slot + 1) % SLOTS;
	return &census->entries[slot];
}

/* Rules with over half the mean hold at least half of all entries. The small ones stay exact. */
static void choose_rules_to_thin(struct census *census)
{
	size_t active = 0;

	for (uint32_t i = 0; i < census->rule_count; i++)
		active += census->rules[i].count > 0;
	for (uint32_t i = 0; i < census->rule_count; i++)
		if (2 * active * census->rules[i].count > census->count)
			census->rules[i].thinnings++;
}

/* From a gap onwards, each entry that stays moves back towards its first choice of slot. */
static void thin(struct census *census)
{
	size_t gap = 0;

	choose_rules_to_thin(census);
	while (census->entries[gap].is_used)
		gap++;
	for (size_t step = 1; step < SLOTS; step++) {
		struct census_entry *slot = &census->entries[(gap + step) % SLOTS];
		const struct census_entry entry = *slot;

		if (!entry.is_used)
			continue;
		slot->is_used = false;
		if (is_sampled(census, entry.rule, entry.key)) {
			*find_slot(census, entry.key) = entry;
			continue;
		}
		census->rules[entry.rule].count--;
		census->count--;
		census->on_leave(&entry, census->context);
	}
}

struct demand *census_find(struct census *census, uint32_t rule, uint64_t key)
{
	if (census->count >= MOST_ENTRIES)
		thin(census);
	if (!is_sampled(census, rule, key))
		return NULL;

	struct census_entry *entry = find_slot(census, key);

	if (!entry->is_used) {
		*entry = (struct census_entry){.key = key, .rule = rule, .is_used = true};
		census->rules[rule].count++;
		census->count++;
	}
	return &entry->demand;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct census_entry *a = left;
	const struct census_entry *b = right;
	const enum weir_unit unit = *(const enum weir_unit *)context;

	if (a->rule != b->rule)
		return a->rule < b->rule ? -1 : 1;
	return (a->demand.peak[unit] > b->demand.peak[unit]) -
	       (a->demand.peak[unit] < b->demand.peak[unit]);
}

void census_sort(struct census *census, enum weir_unit unit)
{
	for (size_t slot = 0, kept = 0; kept < census->count; slot++)
		if (census->entries[slot].is_used)
			census->entries[kept++] = census->entries[slot];
	qsort_r(census->entries, census->count, sizeof(*census->entries), compare_entries, &unit);
}
