#include "kernel/engine.h"

#include <string.h>
#include <sys/param.h>

#include "base/scope.h"
#include "kernel/clock.h"
#include "kernel/meter.h"
#include "kernel/parts.h"
#include "policy/pack.h"

struct program_maps {
	int fds[WEIR_MAP_NAMES];
};

static int store_policy(struct engine *engine, struct error *error)
{
	struct map *store = &engine->maps[WEIR_MAP_POLICY];

	engine->stamp.policy_bytes = policy_packed_size(engine->policy);
	if (map_create(store, WEIR_MAP_POLICY,
	               howmany(engine->stamp.policy_bytes, sizeof(uint64_t)), error))
		return -1;
	policy_pack(engine->policy, store->data);
	return 0;
}

static int succeed(struct engine *engine, const struct plan *plan, const struct engine *previous,
                   struct error *error)
{
	SCOPED_MEMORY uint32_t *lineage =
	        previous ? policy_lineage(previous->policy, plan->policy) : NULL;
	const struct succession succession = {
	        .engine = engine,
	        .plan = plan,
	        .previous = previous,
	        .lineage = lineage,
	        .keeps_table = previous && previous->maps[WEIR_MAP_SOURCES].count ==
	                                           plan->policy->settings.sources,
	};

	if (previous && !lineage)
		return out_of_memory(error);
	if (state_inherit(&succession, error) || roster_enrol(&succession, error) ||
	    meters_assign(&succession, error) || room_divide(&succession, error) ||
	    shapes_compile(&succession, error))
		return -1;
	return store_policy(engine, error);
}

int engine_create(const struct plan *plan, const struct engine *previous,
                  const struct engine_options *options, struct engine **engine, struct error *error)
{
	SCOPED(engine_close) struct engine *made = calloc(1, sizeof(*made));

	if (!made)
		return out_of_memory(error);
	made->shapes = calloc(WEIR_DIRECTIONS, sizeof(*made->shapes));
	if (!made->shapes)
		return out_of_memory(error);
	made->policy = plan->policy;
	made->stamp = (struct stamp){
	        .magic = STAMP_MAGIC,
	        .generation = previous ? previous->stamp.generation + 1 : 1,
	        .note = options->note,
	        .state_version = WEIR_STATE_VERSION,
	        .has_set_clock = options->set_clock,
	};
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		made->shapes[direction].features = (options->set_clock ? WEIR_USES_SET_CLOCK : 0) |
		                                   (options->trace ? WEIR_USES_TRACE : 0);
	if (succeed(made, plan, previous && engine_is_readable(previous) ? previous : NULL, error))
		return -1;
	*engine = TAKE(made);
	return 0;
}

void engine_start(struct engine *engine)
{
	const uint64_t now = engine_now(engine);

	for (uint32_t i = 0; i < engine->handover_count; i++) {
		const struct handover *handover = &engine->handovers[i];

		meter_continue(meter_at(engine, handover->meter),
		               handover->continues ? &handover->previous : NULL, now);
	}
	engine->handover_count = 0;
}

void engine_select_ingress(struct engine *engine, enum weir_hook hook)
{
	const uint32_t idle = ~(1U << hook);

	if (__atomic_exchange_n(&shared_of(engine)->idle_hooks, idle, __ATOMIC_SEQ_CST) == idle)
		return;
	/* Only the full path looks at that, and without its tag a flow does not find its slot. */
	for (uint32_t cpu = 0; cpu < engine->maps[WEIR_MAP_CPUS].count; cpu++)
		memset(cpu_of(engine, cpu)->slot_tags, 0, sizeof(cpu_of(engine, cpu)->slot_tags));
}

static void program_maps_close(struct program_maps *maps)
{
	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++)
		release_fd(&maps->fds[name]);
}

/* Returns whether the program is weir's, or -1. */
static int read_stamp(int program_fd, struct program_maps *maps, struct stamp *stamp,
                      struct error *error)
{
	SCOPED(map_close) struct map map = {};

	if (maps_of_program(program_fd, maps->fds, error))
		return -1;
	if (maps->fds[WEIR_MAP_STAMP] < 0)
		return 0;
	if (map_adopt(&map, WEIR_MAP_STAMP, maps->fds[WEIR_MAP_STAMP], error))
		return -1;
	if (map.size < sizeof(*stamp))
		return 0;
	memcpy(stamp, map.data, sizeof(*stamp));
	return stamp->magic == STAMP_MAGIC;
}

int engine_identify(int program_fd, struct engine_stamp *stamp, struct error *error)
{
	SCOPED(program_maps_close) struct program_maps maps;
	struct stamp found;
	const int is_weir = read_stamp(program_fd, &maps, &found, error);

	if (is_weir == 1)
		*stamp = (struct engine_stamp){found.generation, found.note, found.role};
	return is_weir;
}

static int open_policy(struct engine *engine, int fd, struct error *error)
{
	SCOPED(map_close) struct map store = {};

	if (map_adopt(&store, WEIR_MAP_POLICY, fd, error))
		return -1;
	engine->policy = &engine->stored;
	return policy_unpack(store.data, MIN(engine->stamp.policy_bytes, store.size),
	                     &engine->stored, error);
}

static int open_state(struct engine *engine, const struct program_maps *maps, struct error *error)
{
	for (enum map_name name = 0; name <= WEIR_MAP_METERS; name++)
		if (map_adopt(&engine->maps[name], name, maps->fds[name], error))
			return -1;
	engine->ids = calloc(engine->policy->count + 1, sizeof(*engine->ids));
	if (!engine->ids)
		return out_of_memory(error);
	for (uint32_t id = 0; id < engine->maps[WEIR_MAP_RULES].count; id++) {
		const struct weir_rule *rule = rule_by_id(engine, id);

		if (rule->serial && rule->index < engine->policy->count)
			engine->ids[rule->index] = id;
	}
	return 0;
}

int engine_open(int program_fd, struct engine **engine, struct error *error)
{
	SCOPED(program_maps_close) struct program_maps maps;
	SCOPED(engine_close) struct engine *opened = NULL;
	struct stamp stamp;
	const int is_weir = read_stamp(program_fd, &maps, &stamp, error);

	if (is_weir != 1)
		return is_weir < 0 ? -1 : refused(error, "that BPF program is not weir's");
	opened = calloc(1, sizeof(*opened));
	if (!opened)
		return out_of_memory(error);
	opened->stamp = stamp;
	if (open_policy(opened, maps.fds[WEIR_MAP_POLICY], error) ||
	    (engine_is_readable(opened) && open_state(opened, &maps, error)))
		return -1;
	*engine = TAKE(opened);
	return 0;
}

void engine_close(struct engine **engine)
{
	struct engine *closing = TAKE(*engine);

	if (!closing)
		return;
	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++)
		map_close(&closing->maps[name]);
	policy_free(&closing->stored);
	free(closing->ids);
	free(closing->shapes);
	free(closing->handovers);
	free(closing);
}

const struct policy *engine_policy(const struct engine *engine)
{
	return engine->policy;
}

bool engine_is_readable(const struct engine *engine)
{
	return engine->stamp.state_version == WEIR_STATE_VERSION;
}
