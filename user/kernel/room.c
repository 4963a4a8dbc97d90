/* Divides the table of sources and the overflow buckets among the rules. */
#include <string.h>
#include <sys/param.h>

#include "base/scope.h"
#include "kernel/parts.h"

#define BLOCK 16 /* overflow buckets */
#define BLOCKS (WEIR_OVERFLOW_BUCKETS / BLOCK)
/* Enough for a rule of 1000pps to pass 16 million one-packet sources a second. */
#define MOST_OVERFLOW_BUCKETS 16384

struct blocks {
	bool taken[BLOCKS];
	uint32_t free;
	uint32_t first_free; /* or before it */
};

/* The highest share for which min(need, share) of all the needs fits in the budget. */
static uint32_t fair_share(const uint32_t *needs, uint32_t count, uint32_t budget)
{
	uint32_t share = 0;

	for (uint32_t raise = 1U << (31 - __builtin_clz(budget | 1)); raise; raise /= 2) {
		uint64_t sum = 0;

		for (uint32_t i = 0; i < count; i++)
			sum += MIN(needs[i], share + raise);
		if (sum <= budget)
			share += raise;
	}
	return share;
}

static uint32_t sources_of(const struct succession *succession, uint32_t index)
{
	const struct weir_rule *rule = rule_at(succession->engine, index);

	return rule->meters[WEIR_OWN][WEIR_PACKETS] || rule->meters[WEIR_OWN][WEIR_BYTES]
	               ? succession->plan->reach[index]
	               : 0;
}

/* Half of the table is kept in reserves, or more if it takes that to give each rule one entry. */
static void divide_table(const struct succession *succession, uint32_t *needs)
{
	const struct engine *engine = succession->engine;
	const uint32_t count = engine->policy->count;
	const uint32_t size = engine->maps[WEIR_MAP_SOURCES].count;
	uint32_t claimants = 0;
	uint32_t pool = size;
	uint32_t share;

	for (uint32_t i = 0; i < count; i++) {
		needs[i] = sources_of(succession, i);
		claimants += needs[i] > 0;
	}
	share = claimants > 1 ? fair_share(needs, count, MIN(size, MAX(size / 2, claimants))) : 0;
	for (uint32_t i = 0; i < count; i++) {
		rule_at(engine, i)->reserve = MIN(needs[i], share);
		pool -= MIN(needs[i], share);
	}
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		engine->shapes[direction].table_size = size;
		engine->shapes[direction].pool_size = pool;
		engine->shapes[direction].presence_words = engine->maps[WEIR_MAP_PRESENCE].count;
	}
}

static void blocks_take(struct blocks *blocks, const struct weir_rule *rule)
{
	memset(&blocks->taken[rule->overflow_start / BLOCK], true, rule->overflow_size / BLOCK);
	blocks->free -= rule->overflow_size / BLOCK;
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

static void give_overflow(const struct engine *engine, struct blocks *blocks,
                          struct weir_rule *rule, uint32_t most_blocks)
{
	for (uint32_t wanted = 1U << (31 - __builtin_clz(most_blocks)); wanted; wanted /= 2) {
		const uint32_t block = blocks_find(blocks, wanted);

		if (block == BLOCKS)
			continue;
		rule->overflow_start = block * BLOCK;
		rule->overflow_size = wanted * BLOCK;
		blocks_take(blocks, rule);
		for (int unit = 0; unit < WEIR_UNITS; unit++)
			memset(&shared_of(engine)->overflow[unit][rule->overflow_start], 0,
			       rule->overflow_size * sizeof(uint64_t));
		return;
	}
}

/* A rule keeps its overflow buckets, as it does its own. New rules share half of what is free. */
static void divide_overflow(const struct succession *succession, uint32_t *needs)
{
	const struct engine *engine = succession->engine;
	const struct engine *previous = succession->previous;
	struct blocks blocks = {.free = BLOCKS};
	uint32_t share;

	for (uint32_t i = 0; previous && i < previous->policy->count; i++)
		blocks_take(&blocks, rule_at(previous, i));
	for (uint32_t i = 0; i < engine->policy->count; i++) {
		const struct weir_rule *before = forerunner(succession, i);
		const uint64_t sources = sources_of(succession, i);

		needs[i] =
		        sources > 1 ? howmany(MIN(2 * sources, MOST_OVERFLOW_BUCKETS), BLOCK) : 0;
		if (before && before->overflow_size) {
			rule_at(engine, i)->overflow_start = before->overflow_start;
			rule_at(engine, i)->overflow_size = before->overflow_size;
			needs[i] = 0;
		}
	}
	share = fair_share(needs, engine->policy->count, blocks.free / 2);
	for (uint32_t i = 0; i < engine->policy->count; i++) {
		/* Among very many rules, those for whole networks still get some. */
		const bool is_wide = needs[i] == MOST_OVERFLOW_BUCKETS / BLOCK;
		const uint32_t most = MIN(needs[i], is_wide ? MAX(share, blocks.free / 8) : share);

		if (most)
			give_overflow(engine, &blocks, rule_at(engine, i), most);
	}
}

int room_divide(const struct succession *succession, struct error *error)
{
	SCOPED_MEMORY uint32_t *needs =
	        calloc(succession->engine->policy->count + 1, sizeof(*needs));

	if (!needs)
		return out_of_memory(error);
	divide_table(succession, needs);
	divide_overflow(succession, needs);
	return 0;
}
