/* The maps that hold buckets, counters and events: taken over where possible, else made. */
#include <bpf/libbpf.h>
#include <sys/random.h>

#include "kernel/parts.h"

/* Enough for 96% of the sources in a table that is 40% full, and for 71% in a full one. */
#define SOURCES_PER_TAB_LINE 5
#define EVENT_RING_BYTES (64 * 1024)

static int inherit(const struct succession *succession, enum map_name name, bool keeps,
                   size_t count, struct error *error)
{
	struct map *map = &succession->engine->maps[name];

	if (keeps)
		return map_adopt(map, name, succession->previous->maps[name].fd, error);
	return map_create(map, name, count, error);
}

static int inherit_table(const struct succession *succession, struct error *error)
{
	struct engine *engine = succession->engine;
	const uint32_t size = engine->policy->settings.sources;
	const uint32_t words = presence_words_for(size);
	const bool keeps = succession->keeps_table;

	if (inherit(succession, WEIR_MAP_SOURCES, keeps, size, error) ||
	    inherit(succession, WEIR_MAP_QUEUE, keeps, size, error) ||
	    inherit(succession, WEIR_MAP_TABS, keeps, size / SOURCES_PER_TAB_LINE, error) ||
	    inherit(succession, WEIR_MAP_PRESENCE, keeps, words + weir_annex_words(words), error))
		return -1;
	/* The old table's programs go on counting their room until they are replaced. */
	if (succession->previous)
		engine->stamp.bank = succession->previous->stamp.bank ^ !keeps;
	if (!keeps)
		shared_of(engine)->room[engine->stamp.bank] = (struct weir_room){};
	return 0;
}

int state_inherit(const struct succession *succession, struct error *error)
{
	const bool keeps = succession->previous;
	const int cpus = libbpf_num_possible_cpus();
	struct weir_shared *shared;

	if (cpus < 0)
		return refused(error, "cannot count the CPUs: %m; is /sys mounted?");
	if (inherit(succession, WEIR_MAP_SHARED, keeps, 1, error) ||
	    inherit(succession, WEIR_MAP_CPUS, keeps, cpus, error) ||
	    inherit(succession, WEIR_MAP_EVENTS, keeps, EVENT_RING_BYTES, error) ||
	    inherit(succession, WEIR_MAP_MANY, keeps, 1, error))
		return -1;
	shared = shared_of(succession->engine);
	if (!keeps && getrandom(shared->identity_seeds, sizeof(shared->identity_seeds), 0) < 0)
		return refused(error, "cannot get random numbers: %m");
	return inherit_table(succession, error);
}
