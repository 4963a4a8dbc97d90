#include "kernel/readings.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <sys/param.h>

#include "base/scope.h"
#include "kernel/address.h"
#include "kernel/clock.h"
#include "kernel/parts.h"

#define BATCH 4096

/* What slots have counted for a source and not yet added to its entry. */
struct arrear {
	uint64_t key;
	uint16_t life;
	struct weir_count counts[WEIR_COLUMNS];
};

struct arrears {
	struct arrear *at; /* open addressing */
	uint32_t mask;
};

struct batch {
	uint64_t keys[BATCH];
	struct weir_source sources[BATCH];
};

static void add(struct weir_count *sum, struct weir_count count)
{
	sum->packets += count.packets;
	sum->bytes += count.bytes;
}

static struct weir_count read_counter(const struct engine *engine, uint32_t counter)
{
	struct weir_count sum = {};

	for (uint32_t cpu = 0; cpu < engine->maps[WEIR_MAP_CPUS].count; cpu++)
		add(&sum, cpu_of(engine, cpu)->counters[counter]);
	return sum;
}

static struct weir_tally read_tally(const struct engine *engine, uint32_t first_counter)
{
	struct weir_tally tally;

	for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++)
		tally.of[verdict] = read_counter(engine, first_counter + verdict);
	return tally;
}

void engine_read_interface(const struct engine *engine, struct interface_reading *reading)
{
	const uint32_t size = engine->maps[WEIR_MAP_SOURCES].count;

	*reading = (struct interface_reading){
	        .overflow_packets = read_counter(engine, WEIR_OVERFLOW_COUNTER).packets,
	        .malformed_packets = read_counter(engine, WEIR_MALFORMED_COUNTER).packets,
	        .bans = read_counter(engine, WEIR_BAN_COUNTER).packets,
	        .lost_events = read_counter(engine, WEIR_LOST_EVENT_COUNTER).packets,
	        .table_used = MIN(shared_of(engine)->room[engine->stamp.bank].used, size),
	        .table_size = size,
	};
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		reading->tally[direction] =
		        read_tally(engine, weir_interface_counter(direction, 0));
}

/* `now` must be later than the reading of `words`, or a fresh debt could pass for a wrap. */
static struct level_reading read_level(const struct engine *engine, const __u32 meters[WEIR_UNITS],
                                       const __u64 words[WEIR_UNITS], uint64_t now)
{
	struct level_reading reading = {.fill = 1};

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const struct weir_meter *meter = meter_at(engine, meters[unit]);
		const int64_t cost = weir_parts(unit, unit == WEIR_PACKETS ? 1 : ETH_FRAME_LEN);
		int64_t shortfall;
		int64_t level;

		if (!meters[unit])
			continue;
		level = weir_level(meter, words[unit], weir_supply(meter, now));
		reading.tokens[unit] = (double)level / (double)weir_parts(unit, 1);
		if (level < meter->burst)
			reading.fill = MIN(reading.fill,
			                   level > 0 ? (double)level / (double)meter->burst : 0);
		shortfall = weir_shortfall(meter, level, cost);
		if (shortfall > 0)
			reading.retry_after_ns =
			        MAX(reading.retry_after_ns, weir_wait_ns(meter, shortfall, now));
	}
	return reading;
}

void engine_read_rule(const struct engine *engine, uint32_t rule, struct rule_reading *reading)
{
	const uint32_t id = engine->ids[rule];
	const struct weir_rule_state state = *state_by_id(engine, id);

	reading->tally =
	        id < WEIR_FEW_RULES ? read_tally(engine, weir_rule_counter(id, 0)) : state.tally;
	reading->total = read_level(engine, rule_by_id(engine, id)->meters[WEIR_TOTAL], state.total,
	                            engine_now(engine));
}

/* The source's own, or an empty one. */
static struct arrear *arrear_of(const struct arrears *arrears, uint64_t key, uint16_t life)
{
	for (uint32_t place = key >> 32;; place++) {
		struct arrear *arrear = &arrears->at[place & arrears->mask];

		if (!arrear->key || (arrear->key == key && arrear->life == life))
			return arrear;
	}
}

/* Enters up to `most` in `arrears` if it has a table yet. Returns how many there are. */
static uint32_t scan_slots(const struct engine *engine, const struct arrears *arrears,
                           uint32_t most)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < engine->maps[WEIR_MAP_CPUS].count * WEIR_SLOTS; i++) {
		const struct weir_cpu *cpu = cpu_of(engine, i / WEIR_SLOTS);
		const struct weir_slot *slot = &cpu->slots[i % WEIR_SLOTS];
		const struct weir_count used = weir_slot_used(slot);

		/* More than 31 bits mean that the slot is being rewritten. */
		if (!used.packets || (used.packets | used.bytes) > INT32_MAX)
			continue;
		for (int source = 0; source < WEIR_SLOT_SOURCES; source++) {
			const uint64_t owed = cpu->slot_sources[i % WEIR_SLOTS].keys[source];
			const uint16_t life = cpu->slot_sources[i % WEIR_SLOTS].lives[source];
			struct arrear *arrear;

			if (!owed || count++ >= most)
				continue;
			arrear = arrear_of(arrears, owed & ~WEIR_KEY_SPARE_BITS, life);
			arrear->life = life;
			arrear->key = owed & ~WEIR_KEY_SPARE_BITS;
			add(&arrear->counts[(owed & WEIR_KEY_SPARE_BITS) % WEIR_COLUMNS], used);
		}
	}
	return count;
}

static int arrears_gather(const struct engine *engine, struct arrears *arrears, struct error *error)
{
	const uint32_t count = scan_slots(engine, arrears, 0);

	while (arrears->mask <= 2 * count)
		arrears->mask = arrears->mask * 2 + 1;
	arrears->at = calloc(arrears->mask + 1, sizeof(*arrears->at));
	if (!arrears->at)
		return out_of_memory(error);
	scan_slots(engine, arrears, arrears->mask);
	return 0;
}

static void arrears_free(struct arrears *arrears)
{
	free(arrears->at);
}

/* Brings a copy of an entry up to date with the tabs that it has lent its words to. */
static void fold_in_tabs(const struct engine *engine, uint64_t key, struct weir_source *source)
{
	const struct map *map = &engine->maps[WEIR_MAP_TABS];
	const struct weir_tab_line *lines = map->data;
	const struct weir_tab_line *line = &lines[weir_tab_line_of(key, map->count)];

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		struct weir_tab tab;

		if (!weir_is_lent(source->words[unit]))
			continue;
		tab = line->tabs[source->words[unit] % WEIR_TABS_PER_LINE];
		if (!weir_slip_is(tab.slip, weir_blank_slip(key, unit)))
			continue;
		source->words[unit] = tab.word;
		add(&source->counts[WEIR_COLUMN_PASSED], weir_slip_count(tab.slip));
	}
}

/* A packet that was counted in one place and then taken out in another can be seen half done. */
static struct weir_count at_least_zero(struct weir_count count)
{
	return (int64_t)(count.packets | count.bytes) < 0 ? (struct weir_count){} : count;
}

/* False if its rule is no longer in force. */
static bool describe_source(const struct engine *engine, const struct arrears *arrears,
                            uint64_t key, const struct weir_source *source, uint64_t now,
                            struct source_reading *reading)
{
	const struct arrear *arrear = arrear_of(arrears, key, source->calm_at & WEIR_LIFE);
	const struct weir_rule *rule = rule_of_identity(engine, &source->who);

	if (!rule)
		return false;
	*reading = (struct source_reading){
	        .key = key,
	        .address = prefix_of_identity(&source->who),
	        .rule = rule->index,
	        .level = read_level(engine, rule->meters[WEIR_OWN], source->words, now),
	};
	for (int column = 0; column < WEIR_COLUMNS; column++) {
		const uint8_t verdicts[WEIR_COLUMNS] = {WEIR_PASSED, WEIR_DROPPED,
		                                        rule->acted_verdict};
		struct weir_count count = source->counts[column];

		add(&count, arrear->counts[column]);
		reading->tally.of[verdicts[column]] = at_least_zero(count);
	}
	if (weir_is_banned(rule, source->calm_at, now))
		reading->ban_left_ns = (source->calm_at & ~WEIR_CALM_FLAGS) - now;
	reading->level.retry_after_ns = MAX(reading->level.retry_after_ns, reading->ban_left_ns);
	return true;
}

int engine_read_sources(const struct engine *engine,
                        void (*visit)(const struct source_reading *source, void *context),
                        void *context, struct error *error)
{
	SCOPED(arrears_free) struct arrears arrears = {};
	SCOPED_MEMORY struct batch *batch = calloc(1, sizeof(*batch));
	struct source_reading reading;
	uint32_t position = 0;
	int result = 0;

	if (!batch)
		return out_of_memory(error);
	if (arrears_gather(engine, &arrears, error))
		return -1;
	while (result != -ENOENT) {
		uint32_t count = BATCH;
		uint64_t now;

		result = bpf_map_lookup_batch(engine->maps[WEIR_MAP_SOURCES].fd, &position,
		                              &position, batch->keys, batch->sources, &count, NULL);
		if (result && result != -ENOENT)
			return refused(error, "cannot read the table of sources: %m");
		for (uint32_t i = 0; i < count; i++)
			fold_in_tabs(engine, batch->keys[i], &batch->sources[i]);
		now = engine_now(engine);
		for (uint32_t i = 0; i < count; i++)
			if (describe_source(engine, &arrears, batch->keys[i], &batch->sources[i],
			                    now, &reading))
				visit(&reading, context);
	}
	return 0;
}

/* The entry that it would be given. */
static struct weir_source unseen_source(const struct engine *engine,
                                        const struct weir_identity *who, uint64_t key)
{
	const uint32_t id = weir_scope_rule(who->scope);
	const struct weir_rule *rule = rule_by_id(engine, id);
	const struct weir_rule_state *state = state_by_id(engine, id);
	struct weir_source source = {.who = *who};

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const uint64_t overflow =
		        rule->overflow_size
		                ? shared_of(engine)->overflow[unit][weir_overflow_index(rule, key)]
		                : state->overflow[unit];

		source.words[unit] = weir_first_word(
		        meter_at(engine, twin_of(engine, rule->meters[WEIR_OWN][unit])), overflow,
		        state->stocks_used_until, engine_now(engine));
	}
	return source;
}

int engine_read_source(const struct engine *engine, uint32_t rule, const struct prefix *source,
                       struct source_reading *reading, struct error *error)
{
	const struct weir_rule *record = rule_at(engine, rule);
	const struct weir_identity who = {
	        address_of_prefix(source), record->serial,
	        weir_scope(engine->ids[rule], source->family, source->length)};
	const uint64_t key = weir_source_key(shared_of(engine)->identity_seeds, &who);
	SCOPED(arrears_free) struct arrears arrears = {};
	struct weir_source entry;
	const int result = bpf_map_lookup_elem(engine->maps[WEIR_MAP_SOURCES].fd, &key, &entry);
	const bool found = result == 0 && weir_same_identity(&entry.who, &who);

	if (result && result != -ENOENT)
		return refused(error, "cannot read the table of sources: %m");
	if (arrears_gather(engine, &arrears, error))
		return -1;
	if (found)
		fold_in_tabs(engine, key, &entry);
	else
		entry = unseen_source(engine, &who, key);
	describe_source(engine, &arrears, key, &entry, engine_now(engine), reading);
	return found;
}
