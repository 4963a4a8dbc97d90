#include "replay/sizing.h"

#include <sys/param.h>

#include "base/scope.h"
#include "kernel/meter.h"
#include "replay/census.h"

#define MOST_PERCENT 99
#define SET_BITS 15
#define WAYS 4

/* A rule's rates with the largest burst there is. One that it lacks has a burst of 0. */
struct meters {
	struct weir_meter of[WEIR_UNITS];
};

struct rule_sizing {
	struct meters own;
	struct meters total;
	struct demand total_demand;
	int64_t most[WEIR_UNITS];
	int64_t highest[WEIR_UNITS];
	bool has_forgotten;
};

struct sizing {
	const struct policy *policy;
	uint64_t now_ns;
	struct rule_sizing **rules; /* NULL until a rule sees a packet */
	struct census census;
	/* Sources outside the census, which count only for `highest`. The least in debt give way.
	 */
	struct census_entry others[1 << SET_BITS][WAYS];
};

static struct meters make_meters(const struct rate rates[WEIR_UNITS])
{
	static const uint64_t largest[] = {
	        [WEIR_PACKETS] = WEIR_MAX_PACKET_BURST, [WEIR_BYTES] = WEIR_MAX_BYTE_BURST};
	struct meters meters = {0};

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		struct rate rate = rates[unit];

		rate.burst = largest[unit];
		if (rate.amount)
			meters.of[unit] = meter_make(&rate, unit, &(struct action){0}, 0);
	}
	return meters;
}

static struct rule_sizing *start_rule(struct sizing *sizing, uint32_t index)
{
	const struct rule *rule = &sizing->policy->rules[index];
	struct rule_sizing *started = sizing->rules[index] = calloc(1, sizeof(*started));

	if (started) {
		started->own = make_meters(rule->own);
		started->total = make_meters(rule->total);
	}
	return started;
}

/* What has been taken from a bucket and not yet refilled. */
static int64_t backlog(const struct weir_meter *meter, uint64_t word, uint64_t supply)
{
	return meter->burst - weir_level(meter, word, supply);
}

/* A full bucket passes any packet, whatever the burst. */
static void offer(struct demand *demand, const struct meters *meters, uint64_t now, uint32_t bytes)
{
	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const struct weir_meter *meter = &meters->of[unit];

		if (!meter->burst)
			continue;

		const uint64_t supply = weir_supply(meter, now);
		const int64_t before = backlog(meter, demand->word[unit], supply);
		const int64_t after = before + weir_parts(unit, unit == WEIR_PACKETS ? 1 : bytes);

		demand->word[unit] = weir_word(meter, meter->burst - after, supply);
		demand->peak[unit] = MAX(demand->peak[unit], before ? after : 1);
	}
}

/* How long until the entry's buckets are full again. */
static uint64_t time_to_refill(const struct sizing *sizing, const struct census_entry *entry)
{
	uint64_t longest = 0;

	for (int unit = 0; entry->is_used && unit < WEIR_UNITS; unit++) {
		const struct weir_meter *meter = &sizing->rules[entry->rule]->own.of[unit];
		const int64_t parts = backlog(meter, entry->demand.word[unit],
		                              weir_supply(meter, sizing->now_ns));

		if (parts > 0)
			longest = MAX(longest, weir_wait_ns(meter, parts, sizing->now_ns));
	}
	return longest;
}

static struct demand *find_other(struct sizing *sizing, uint32_t rule, uint64_t key)
{
	struct census_entry *set = sizing->others[key >> (64 - SET_BITS)];
	struct census_entry *victim = set;
	uint64_t least = UINT64_MAX;

	for (struct census_entry *entry = set; entry < set + WAYS; entry++)
		if (entry->is_used && entry->key == key)
			return &entry->demand;
	for (struct census_entry *entry = set; least && entry < set + WAYS; entry++) {
		const uint64_t time = time_to_refill(sizing, entry);

		if (time < least) {
			least = time;
			victim = entry;
		}
	}
	if (least)
		sizing->rules[victim->rule]->has_forgotten = true;
	*victim = (struct census_entry){.key = key, .rule = rule, .is_used = true};
	return &victim->demand;
}

static void keep_as_other(const struct census_entry *entry, void *sizing)
{
	if (time_to_refill(sizing, entry))
		*find_other(sizing, entry->rule, entry->key) = entry->demand;
}

struct sizing *sizing_create(const struct policy *policy)
{
	SCOPED(sizing_free) struct sizing *sizing = calloc(1, sizeof(*sizing));

	if (!sizing)
		return NULL;
	sizing->policy = policy;
	sizing->census = (struct census){.on_leave = keep_as_other, .context = sizing};
	sizing->rules = calloc(policy->count + 1, sizeof(struct rule_sizing *));
	return sizing->rules && census_start(&sizing->census, policy->count) ? TAKE(sizing) : NULL;
}

void sizing_free(struct sizing **sizing)
{
	if (!*sizing)
		return;
	for (uint32_t i = 0; (*sizing)->rules && i < (*sizing)->policy->count; i++)
		free((*sizing)->rules[i]);
	free((*sizing)->rules);
	census_free(&(*sizing)->census);
	free(TAKE(*sizing));
}

static void offer_to_source(struct sizing *sizing, const struct trace_step *step, uint32_t bytes)
{
	struct rule_sizing *rule = sizing->rules[step->rule];
	struct demand *demand = census_find(&sizing->census, step->rule, step->source_key)
	                                ?: find_other(sizing, step->rule, step->source_key);

	offer(demand, &rule->own, sizing->now_ns, bytes);
	for (int unit = 0; unit < WEIR_UNITS; unit++)
		rule->highest[unit] = MAX(rule->highest[unit], demand->peak[unit]);
}

int sizing_add(struct sizing *sizing, const struct trace *trace, uint64_t now_ns, uint32_t bytes,
               struct error *error)
{
	sizing->now_ns = now_ns;
	for (const struct trace_step *step = trace->steps; step < trace->steps + trace->step_count;
	     step++) {
		struct rule_sizing *rule =
		        sizing->rules[step->rule] ?: start_rule(sizing, step->rule);

		if (!rule)
			return out_of_memory(error);
		if (step->is_total)
			offer(&rule->total_demand, &rule->total, now_ns, bytes);
		else
			offer_to_source(sizing, step, bytes);
	}
	return 0;
}

static void find_most(struct sizing *sizing, enum weir_unit unit)
{
	const struct census_entry *entries = sizing->census.entries;

	census_sort(&sizing->census, unit);
	for (uint32_t i = 0; i < sizing->policy->count; i++) {
		const uint64_t count = sizing->census.rules[i].count;
		struct rule_sizing *rule = sizing->rules[i];

		if (count)
			rule->most[unit] =
			        entries[howmany(count * MOST_PERCENT, 100) - 1].demand.peak[unit];
		else if (rule)
			rule->most[unit] = rule->highest[unit];
		entries += count;
	}
}

void sizing_finish(struct sizing *sizing)
{
	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		bool is_needed = false;

		for (uint32_t i = 0; i < sizing->policy->count; i++)
			is_needed |= sizing->rules[i] && sizing->rules[i]->highest[unit];
		if (is_needed)
			find_most(sizing, unit);
	}
}

struct burst_advice sizing_advice(const struct sizing *sizing, uint32_t rule)
{
	const struct rule_sizing *found = sizing->rules[rule];
	const struct census_rule *sample = &sizing->census.rules[rule];
	struct burst_advice advice = {.sources = (uint64_t)sample->count << sample->thinnings,
	                              .is_sampled = sample->thinnings,
	                              .is_lower_bound = found && found->has_forgotten};

	for (int unit = 0; found && unit < WEIR_UNITS; unit++) {
		const int64_t token = weir_parts(unit, 1);

		advice.for_most[unit] = howmany(found->most[unit], token);
		advice.for_all[unit] = howmany(found->highest[unit], token);
		advice.for_total[unit] = howmany(found->total_demand.peak[unit], token);
	}
	return advice;
}
