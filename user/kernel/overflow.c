/*
 * Divides the overflow buckets among the rules. What one policy gives up is still in use until the
 * next takes over, so a part is always left free for the rules that the next one adds.
 */
#include <string.h>
#include <sys/param.h>

#include "kernel/room.h"

#define BLOCK 16 /* buckets */
#define BLOCKS (WEIR_OVERFLOW_BUCKETS / BLOCK)
/* Enough for a rule of 1000pps to pass 16 million one-packet sources a second. */
#define MOST_BLOCKS (16384 / BLOCK)
/* Rules that could use that many have a budget of their own, or very many others would starve them.
 */
#define WIDE_BUDGET (BLOCKS * 3 / 4)
#define NARROW_BUDGET (BLOCKS / 8)

struct blocks {
	bool taken[BLOCKS];
	uint32_t first_free; /* or before it */
};

static void blocks_take(struct blocks *blocks, const struct weir_rule *rule)
{
	memset(&blocks->taken[rule->overflow_start / BLOCK], true, rule->overflow_size / BLOCK);
}

/* The first of `wanted` free blocks in a row, or BLOCKS. */
static uint32_t blocks_find(struct blocks *blocks, uint32_t wanted)
{
	uint32_t run = 0;

	while (blocks->first_free < BLOCKS && blocks->taken[blocks->first_free])
		blocks->first_free++;
	for (uint32_t block = blocks->first_free; block < BLOCKS; block++) {
		run = blocks->taken[block] ? 0 : run + 1;
		if (run == wanted)
			return block + 1 - wanted;
	}
	return BLOCKS;
}

/* Keeps the emptier of the two, so that no source gains a burst by the move. */
static void merge_word(__u64 *word, uint64_t other)
{
	if (other != WEIR_WORD_UNUSED &&
	    (*word == WEIR_WORD_UNUSED || (int64_t)(other - *word) > 0))
		*word = other;
}

/* Gives each of the rule's new buckets the level of those that its sources had before. */
static void carry_levels(const struct engine *engine, uint32_t index,
                         const struct weir_rule *before)
{
	const struct weir_rule *rule = rule_at(engine, index);

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		__u64 *all = shared_of(engine)->overflow[unit];
		__u64 *lone = &state_by_id(engine, engine->ids[index])->overflow[unit];
		const __u64 *from = before->overflow_size ? &all[before->overflow_start] : lone;
		__u64 *to = rule->overflow_size ? &all[rule->overflow_start] : lone;
		const uint32_t from_size = before->overflow_size ?: 1;
		const uint32_t to_size = rule->overflow_size ?: 1;

		for (uint32_t i = 0; i < MAX(from_size, to_size); i++)
			merge_word(&to[i % to_size], from[i % from_size]);
	}
}

/* To `wanted` blocks, or as near as there is room. */
static void grow(const struct engine *engine, struct blocks *blocks, struct weir_rule *rule,
                 uint32_t wanted)
{
	for (; wanted * BLOCK > rule->overflow_size; wanted /= 2) {
		const uint32_t block = blocks_find(blocks, wanted);

		if (block == BLOCKS)
			continue;
		rule->overflow_start = block * BLOCK;
		rule->overflow_size = wanted * BLOCK;
		blocks_take(blocks, rule);
		for (int unit = 0; unit < WEIR_UNITS; unit++)
			memset(&shared_of(engine)->overflow[unit][rule->overflow_start], 0,
			       rule->overflow_size * sizeof(uint64_t));
	}
}

static void resize(const struct succession *succession, struct blocks *blocks, uint32_t index,
                   uint32_t wanted)
{
	const struct weir_rule *before = forerunner(succession, index);
	struct weir_rule *rule = rule_at(succession->engine, index);

	if (before) {
		rule->overflow_start = before->overflow_start;
		rule->overflow_size = MIN(before->overflow_size, wanted * BLOCK);
	}
	grow(succession->engine, blocks, rule, wanted);
	if (before && rule->overflow_size == before->overflow_size)
		return;
	/* They were paid for by other buckets than their sources had. */
	for (uint32_t cpu = 0; cpu < succession->engine->maps[WEIR_MAP_CPUS].count; cpu++)
		memset(&cpu_of(succession->engine, cpu)->stocks[rule->overflow_start], 0,
		       rule->overflow_size * sizeof(uint16_t));
	if (before)
		carry_levels(succession->engine, index, before);
}

static uint32_t blocks_needed(const struct succession *succession, uint32_t index)
{
	const uint64_t sources = sources_of(succession, index);

	return sources > 1 ? MIN(howmany(2 * sources, BLOCK), MOST_BLOCKS) : 0;
}

static void divide_among(const struct succession *succession, struct blocks *blocks, bool wide,
                         uint32_t *needs)
{
	const uint32_t count = succession->engine->policy->count;
	uint32_t share;

	for (uint32_t i = 0; i < count; i++) {
		const uint32_t need = blocks_needed(succession, i);

		needs[i] = (need == MOST_BLOCKS) == wide ? need : 0;
	}
	share = fair_share(needs, count, wide ? WIDE_BUDGET : NARROW_BUDGET);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t most = MIN(needs[i], share);

		if (needs[i])
			resize(succession, blocks, i, most ? 1U << (31 - __builtin_clz(most)) : 0);
	}
}

void overflow_divide(const struct succession *succession, uint32_t *scratch)
{
	const struct engine *previous = succession->previous;
	struct blocks blocks = {};

	for (uint32_t i = 0; previous && i < previous->policy->count; i++)
		blocks_take(&blocks, rule_at(previous, i));
	divide_among(succession, &blocks, true, scratch);
	divide_among(succession, &blocks, false, scratch);
}
