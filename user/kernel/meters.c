/* Gives each rate a meter. Rules with the same rate and the same past share one. */
#include <string.h>

#include "base/scope.h"
#include "kernel/clock.h"
#include "kernel/meter.h"
#include "kernel/parts.h"

static const struct rate link_allowance = {.amount = 100, .period_ns = NS_PER_S, .burst = 200};
static const struct rate event_ration = {.amount = 100, .period_ns = NS_PER_S, .burst = 500};

enum past {
	PAST_NONE,
	PAST_UNCHANGED,
	PAST_REVISED
};

/* All that a meter depends on, without padding, so that it can be hashed and compared as words. */
struct recipe {
	uint64_t amount;
	uint64_t period_ns;
	uint64_t burst;
	uint64_t delay_ns;
	uint32_t previous; /* a meter of the previous engine, or WEIR_NO_METER */
	uint8_t unit : 1;
	uint8_t stepped : 1;
	uint8_t stocked : 6; /* a flag, as wide as the rest of the byte */
	uint8_t action;
	uint8_t revision;
	uint8_t past;
};

struct recipes {
	struct recipe *at; /* by meter */
	uint32_t count;
	uint32_t *index; /* open addressing, to meters */
	uint32_t index_mask;
};

static void recipes_free(struct recipes *recipes)
{
	free(recipes->at);
	free(recipes->index);
}

static const struct rate *rate_of(const struct rule *rule, int kind, int unit)
{
	return &(kind == WEIR_OWN ? rule->own : rule->total)[unit];
}

static struct recipe recipe_of(const struct rule *rule, int kind, int unit)
{
	const struct rate *rate = rate_of(rule, kind, unit);
	const uint8_t action = rule->action.kind;

	if (!rate->amount)
		return (struct recipe){};
	return (struct recipe){
	        .amount = rate->amount,
	        .period_ns = rate->period_ns,
	        .burst = rate->burst,
	        .delay_ns = action == WEIR_DELAY ? rule->action.time_ns : 0,
	        .unit = unit,
	        .stepped = rate->stepped,
	        .stocked = kind == WEIR_OWN && !rate_of(rule, kind, !unit)->amount,
	        .action = action == WEIR_DELAY || action == WEIR_ECN ? action : WEIR_DROP,
	};
}

static uint32_t meter_for(struct recipes *recipes, const struct recipe *recipe)
{
	uint64_t words[sizeof(*recipe) / sizeof(uint64_t)];
	uint64_t hash = 0;
	uint32_t *place;

	memcpy(words, recipe, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = weir_hash_finish(hash + words[i]);
	for (hash >>= 32; *(place = &recipes->index[hash & recipes->index_mask]); hash++)
		if (memcmp(&recipes->at[*place], recipe, sizeof(*recipe)) == 0)
			return *place;
	recipes->at[recipes->count] = *recipe;
	return *place = recipes->count++;
}

static enum past past_of(const struct succession *succession, uint32_t index)
{
	const struct rule *rule = &succession->engine->policy->rules[index];
	const struct rule *before;

	if (!forerunner(succession, index))
		return PAST_NONE;
	before = &succession->previous->policy->rules[succession->lineage[index]];
	for (int kind = 0; kind < WEIR_BUCKET_KINDS; kind++) {
		for (int unit = 0; unit < WEIR_UNITS; unit++) {
			const struct recipe old = recipe_of(before, kind, unit);
			const struct recipe new = recipe_of(rule, kind, unit);

			if (memcmp(&old, &new, sizeof(old)) != 0)
				return PAST_REVISED;
		}
	}
	return succession->keeps_table ? PAST_UNCHANGED : PAST_REVISED;
}

static void assign_rule(const struct succession *succession, struct recipes *recipes,
                        uint32_t index)
{
	const struct weir_rule *before = forerunner(succession, index);
	struct weir_rule *record = rule_at(succession->engine, index);
	const enum past past = past_of(succession, index);

	if (before)
		record->revision = (before->revision + (past == PAST_REVISED)) & WEIR_REVISION_MASK;
	for (int kind = 0; kind < WEIR_BUCKET_KINDS; kind++) {
		for (int unit = 0; unit < WEIR_UNITS; unit++) {
			struct recipe recipe =
			        recipe_of(&succession->engine->policy->rules[index], kind, unit);

			if (!recipe.amount)
				continue;
			recipe.past = past;
			recipe.revision = record->revision;
			if (before && succession->keeps_table)
				recipe.previous = before->meters[kind][unit];
			record->meters[kind][unit] = meter_for(recipes, &recipe);
		}
		if (!record->meters[kind][WEIR_PACKETS] || !record->meters[kind][WEIR_BYTES])
			record->sole_meters[kind] = record->meters[kind][WEIR_PACKETS]
			                                    ?: record->meters[kind][WEIR_BYTES];
	}
}

static struct weir_meter cook(const struct recipe *recipe, uint64_t unix_offset)
{
	const struct rate rate = {recipe->amount, recipe->period_ns, recipe->burst,
	                          recipe->stepped};
	const struct action action = {.kind = recipe->action, .time_ns = recipe->delay_ns};
	struct weir_meter meter = meter_make(&rate, recipe->unit, &action, unix_offset);

	meter.revision = recipe->revision;
	return meter;
}

static void install(const struct succession *succession, const struct recipe *recipe,
                    const struct weir_meter *cooked, bool as_twin, uint32_t index)
{
	const struct engine *previous = succession->previous;
	struct engine *engine = succession->engine;
	const uint32_t place = as_twin ? twin_of(engine, index) : index;
	const struct weir_meter *before;

	*meter_at(engine, place) = *cooked;
	if (recipe->past == PAST_NONE)
		return;
	before = meter_at(previous,
	                  as_twin ? twin_of(previous, recipe->previous) : recipe->previous);
	if (recipe->past == PAST_UNCHANGED)
		*meter_at(engine, place) = *before;
	else
		engine->handovers[engine->handover_count++] =
		        (struct handover){place, recipe->previous, *before};
}

static int write_meters(const struct succession *succession, const struct recipes *recipes,
                        struct error *error)
{
	struct engine *engine = succession->engine;
	const uint64_t unix_offset = engine_unix_offset(engine);
	const struct action drop = {.kind = WEIR_DROP};

	engine->handovers = calloc(recipes->count, 2 * sizeof(*engine->handovers));
	if (!engine->handovers)
		return out_of_memory(error);
	if (map_create(&engine->maps[WEIR_MAP_METERS], WEIR_MAP_METERS, 2 * (size_t)recipes->count,
	               error))
		return -1;
	*meter_at(engine, WEIR_LINK_METER) = meter_make(&link_allowance, WEIR_PACKETS, &drop, 0);
	*meter_at(engine, WEIR_EVENT_METER) = meter_make(&event_ration, WEIR_PACKETS, &drop, 0);
	for (uint32_t i = WEIR_FIRST_RULE_METER; i < recipes->count; i++) {
		const struct recipe *recipe = &recipes->at[i];
		struct weir_meter meter = cook(recipe, unix_offset);

		install(succession, recipe, &meter, false, i);
		if (recipe->stocked)
			meter_allow_stocks(&meter, recipe->unit, engine->maps[WEIR_MAP_CPUS].count);
		install(succession, recipe, &meter, true, i);
	}
	return 0;
}

int meters_assign(const struct succession *succession, struct error *error)
{
	const uint32_t rule_count = succession->engine->policy->count;
	const size_t most =
	        WEIR_FIRST_RULE_METER + (size_t)rule_count * WEIR_BUCKET_KINDS * WEIR_UNITS;
	SCOPED(recipes_free) struct recipes recipes = {.count = WEIR_FIRST_RULE_METER};

	while (recipes.index_mask < most + most / 4)
		recipes.index_mask = recipes.index_mask * 2 + 1;
	recipes.at = calloc(most, sizeof(*recipes.at));
	recipes.index = calloc(recipes.index_mask + 1, sizeof(*recipes.index));
	if (!recipes.at || !recipes.index)
		return out_of_memory(error);
	for (uint32_t i = 0; i < rule_count; i++)
		assign_rule(succession, &recipes, i);
	return write_meters(succession, &recipes, error);
}
