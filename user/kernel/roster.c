/* Gives each rule an id, under which its state outlives the policy, and writes its record. */
#include <string.h>
#include <sys/param.h>

#include "base/scope.h"
#include "kernel/parts.h"

/* The lowest ids count without atomics, so they go to the rules that many sources share. */
#define WIDE_REACH 256
#define FIRST_NARROW_ID 64

static bool was_in_use(const struct engine *previous, uint32_t id)
{
	return previous && id < previous->maps[WEIR_MAP_RULES].count &&
	       rule_by_id(previous, id)->serial;
}

/* Returns one more than the highest. */
static uint32_t choose_ids(const struct succession *succession)
{
	uint32_t *ids = succession->engine->ids;
	uint32_t next = 0;
	uint32_t end = 1;

	for (int narrow = 0; narrow <= 1; narrow++) {
		next = narrow ? MAX(next, FIRST_NARROW_ID) : next;
		for (uint32_t i = 0; i < succession->engine->policy->count; i++) {
			if ((succession->plan->reach[i] < WIDE_REACH) != narrow)
				continue;
			if (succession->previous && succession->lineage[i] != NO_RULE) {
				ids[i] = succession->previous->ids[succession->lineage[i]];
			} else {
				while (was_in_use(succession->previous, next))
					next++;
				ids[i] = next++;
			}
			end = MAX(end, ids[i] + 1);
		}
	}
	return end;
}

/* At its full size from the first, since running programs could not follow it to a larger one. */
static int make_room_for_many(struct engine *engine, uint32_t id_end, struct error *error)
{
	struct map *many = &engine->maps[WEIR_MAP_MANY];

	if (id_end <= WEIR_FEW_RULES || many->count == WEIR_RULE_IDS)
		return 0;
	map_close(many);
	return map_create(many, WEIR_MAP_MANY, WEIR_RULE_IDS, error);
}

static void clear_state(const struct engine *engine, uint32_t id)
{
	*state_by_id(engine, id) = (struct weir_rule_state){};
	for (uint32_t cpu = 0; id < WEIR_FEW_RULES && cpu < engine->maps[WEIR_MAP_CPUS].count;
	     cpu++)
		memset(&cpu_of(engine, cpu)->counters[weir_rule_counter(id, 0)], 0,
		       sizeof(struct weir_tally));
}

static enum weir_verdict acted_verdict(enum weir_action action, const struct weir_rule *before)
{
	switch (action) {
	case WEIR_DELAY:
		return WEIR_DELAYED;
	case WEIR_MONITOR:
		return WEIR_MONITORED;
	case WEIR_DROP:
	case WEIR_BAN:
		return before ? before->acted_verdict : WEIR_MARKED;
	default:
		return WEIR_MARKED;
	}
}

static void write_record(const struct succession *succession, uint32_t index)
{
	const struct engine *engine = succession->engine;
	const struct action *action = &engine->policy->rules[index].action;
	const struct weir_rule *before = forerunner(succession, index);
	const uint32_t id = engine->ids[index];

	*rule_by_id(engine, id) = (struct weir_rule){
	        /* With a new serial, what slots still owe the old table misses the new one. */
	        .serial = before && succession->keeps_table ? before->serial
	                                                    : ++shared_of(engine)->last_serial,
	        .action = action->kind,
	        .dscp = action->dscp,
	        .acted_verdict = acted_verdict(action->kind, before),
	        .mark = action->mark & action->mark_mask,
	        .mark_mask = action->mark_mask,
	        .index = index,
	        .ban_ns = action->time_ns,
	};
	if (!before)
		clear_state(engine, id);
	else if (!succession->keeps_table)
		state_by_id(engine, id)->reserve_used[engine->stamp.bank] = 0;
}

int roster_enrol(const struct succession *succession, struct error *error)
{
	struct engine *engine = succession->engine;
	uint32_t id_end;

	engine->ids = calloc(engine->policy->count + 1, sizeof(*engine->ids));
	if (!engine->ids)
		return out_of_memory(error);
	id_end = choose_ids(succession);
	if (make_room_for_many(engine, id_end, error) ||
	    map_create(&engine->maps[WEIR_MAP_RULES], WEIR_MAP_RULES, id_end, error))
		return -1;
	for (uint32_t i = 0; i < engine->policy->count; i++)
		write_record(succession, i);
	return 0;
}
