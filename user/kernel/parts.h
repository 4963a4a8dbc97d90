/* What an engine is made of, for the files that implement it. */
#pragma once

#include "kernel/engine.h"
#include "kernel/map.h"
#include "shared/maps.h"

#define STAMP_MAGIC 0x706d747372696577ULL

/* Marks a program as weir's. Every version reads every other's: only add to its end. */
struct stamp {
	uint64_t magic;
	uint64_t generation;
	uint64_t note;
	uint64_t policy_bytes;
	struct weir_role role;
	uint32_t state_version;
	uint32_t bank;
	uint32_t has_set_clock;
};

/* A meter whose rule has changed, waiting for engine_start(). */
struct handover {
	uint32_t meter;
	bool continues;
	struct weir_meter previous;
};

struct engine {
	struct stamp stamp;
	struct map maps[WEIR_MAP_NAMES];
	const struct policy *policy;
	struct policy stored; /* what `policy` points to after engine_open() */
	uint32_t *ids;        /* of the policy's rules */

	/* Only after engine_create(). */
	struct weir_shape *shapes; /* by direction, still without a role and flow seeds */
	struct handover *handovers;
	uint32_t handover_count;
};

static inline struct weir_shared *shared_of(const struct engine *engine)
{
	return engine->maps[WEIR_MAP_SHARED].data;
}

static inline struct weir_cpu *cpu_of(const struct engine *engine, unsigned int cpu)
{
	return (struct weir_cpu *)engine->maps[WEIR_MAP_CPUS].data + cpu;
}

static inline struct weir_rule *rule_by_id(const struct engine *engine, uint32_t id)
{
	return (struct weir_rule *)engine->maps[WEIR_MAP_RULES].data + id;
}

/* By its index in the policy. */
static inline struct weir_rule *rule_at(const struct engine *engine, uint32_t index)
{
	return rule_by_id(engine, engine->ids[index]);
}

static inline struct weir_meter *meter_at(const struct engine *engine, uint32_t index)
{
	return (struct weir_meter *)engine->maps[WEIR_MAP_METERS].data + index;
}

static inline uint32_t twin_of(const struct engine *engine, uint32_t meter)
{
	return engine->maps[WEIR_MAP_METERS].count / 2 + meter;
}

static inline struct weir_rule_state *state_by_id(const struct engine *engine, uint32_t id)
{
	if (id < WEIR_FEW_RULES)
		return &shared_of(engine)->rules[id];
	return (struct weir_rule_state *)engine->maps[WEIR_MAP_MANY].data + id;
}

/* The rule of an entry or event, or NULL if it is no longer in force. */
static inline const struct weir_rule *rule_of_identity(const struct engine *engine,
                                                       const struct weir_identity *who)
{
	const uint32_t id = weir_scope_rule(who->scope);

	if (id >= engine->maps[WEIR_MAP_RULES].count ||
	    rule_by_id(engine, id)->serial != who->serial)
		return NULL;
	return rule_by_id(engine, id);
}

/* Half of each word's places, so that one absent source in 300 is looked for all the same. */
static inline uint32_t presence_words_for(uint32_t sources)
{
	return sources / 3;
}

/* An engine being made, and the one whose state it takes over. */
struct succession {
	struct engine *engine;
	const struct plan *plan;
	const struct engine *previous; /* or NULL */
	const uint32_t *lineage;       /* see policy_lineage() */
	bool keeps_table;
};

/* The rule of the previous engine that this one continues, or NULL. */
static inline const struct weir_rule *forerunner(const struct succession *succession,
                                                 uint32_t index)
{
	if (!succession->previous || succession->lineage[index] == NO_RULE)
		return NULL;
	return rule_at(succession->previous, succession->lineage[index]);
}

/* The steps of engine_create(), in order. */
int state_inherit(const struct succession *succession, struct error *error);
int roster_enrol(const struct succession *succession, struct error *error);
int meters_assign(const struct succession *succession, struct error *error);
int room_divide(const struct succession *succession, struct error *error);
int shapes_compile(const struct succession *succession, struct error *error);

/* Loads the program that lifts a ban. The caller closes it. */
int program_load_unban(const struct engine *engine, struct error *error);
/* Fails with what errno says of a program that would not load. */
int program_load_failure(struct error *error);

struct trace;
/* Describes the packet whose walk this is. Needs the option trace. */
void trace_walk(const struct engine *engine, const struct weir_walk *walk, struct trace *trace);
