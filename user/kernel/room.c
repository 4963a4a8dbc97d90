/* Divides the table of sources among the rules. */
#include "kernel/room.h"

#include <sys/param.h>

#include "base/scope.h"

uint32_t fair_share(const uint32_t *needs, uint32_t count, uint32_t budget)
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

uint32_t sources_of(const struct succession *succession, uint32_t index)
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
		engine->shapes[direction].presence_words = presence_words_for(size);
		engine->shapes[direction].tab_lines = engine->maps[WEIR_MAP_TABS].count;
	}
}

int room_divide(const struct succession *succession, struct error *error)
{
	SCOPED_MEMORY uint32_t *needs =
	        calloc(succession->engine->policy->count + 1, sizeof(*needs));

	if (!needs)
		return out_of_memory(error);
	divide_table(succession, needs);
	overflow_divide(succession, needs);
	return 0;
}
