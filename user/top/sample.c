#include "top/sample.h"

#include <string.h>
#include <sys/param.h>

#include "base/waiting.h"
#include "output/counters.h"
#include "shared/hash.h"

#define FIRST_CAPACITY 1024

/* A slot of the index holds some bits of the hash too, which spares a visit to most other rows. */
#define POSITION_MASK ((1U << 25) - 1)

_Static_assert(WEIR_MAX_SOURCES + WEIR_MAX_RULES < POSITION_MASK, "every row has a position");

static uint32_t tag_of(const struct row *row)
{
	return (uint32_t)row->key & ~POSITION_MASK;
}

static const struct row *row_in(const struct rows *rows, uint32_t slot)
{
	return &rows->at[(slot & POSITION_MASK) - 1];
}

/* The slot that holds the row with this key and kind, or the empty one where it would go. */
static uint32_t *find_slot(const struct rows *rows, const struct row *row)
{
	const uint32_t mask = 2 * rows->capacity - 1;

	for (uint32_t i = weir_hash_finish(row->key) >> 32 & mask;; i = (i + 1) & mask) {
		const uint32_t slot = rows->index[i];

		if (!slot ||
		    ((slot & ~POSITION_MASK) == tag_of(row) &&
		     row_in(rows, slot)->key == row->key && row_in(rows, slot)->kind == row->kind))
			return &rows->index[i];
	}
}

static bool grow(struct rows *rows)
{
	const uint32_t capacity = rows->capacity ? 2 * rows->capacity : FIRST_CAPACITY;
	struct row *at = reallocarray(rows->at, capacity, sizeof(*at));

	if (!at)
		return false;
	rows->at = at;
	rows->capacity = capacity;
	return true;
}

static bool build_index(struct rows *rows)
{
	free(rows->index);
	rows->index = calloc(2 * (size_t)rows->capacity, sizeof(*rows->index));
	for (uint32_t i = 0; rows->index && i < rows->count; i++)
		*find_slot(rows, &rows->at[i]) = tag_of(&rows->at[i]) | (i + 1);
	return rows->index;
}

static void add_row(struct sample *sample, const struct row *row, const struct weir_tally *tally)
{
	struct rows *rows = &sample->rows;

	if (rows->count == rows->capacity && !grow(rows)) {
		sample->out_of_memory = true;
		return;
	}

	struct row *added = &rows->at[rows->count++];

	*added = *row;
	added->offered_so_far = tally_total(tally);
	added->passed_so_far = tally->of[WEIR_PASSED];
	added->drops = tally->of[WEIR_DROPPED].packets;
}

static void add_source(const struct source_reading *source, void *sample)
{
	const struct row row = {.kind = ROW_SOURCE,
	                        .key = source->key,
	                        .rule = source->rule,
	                        .address = source->address,
	                        .fill = (float)source->level.fill,
	                        .ban_left_ns = source->ban_left_ns};

	add_row(sample, &row, &source->tally);
}

/* Blocks and totals drop packets that no source's bucket accounts for. */
static void add_rules(struct sample *sample, const struct engine *engine)
{
	const struct policy *policy = engine_policy(engine);

	for (uint32_t i = 0; i < policy->count; i++) {
		const bool blocks = policy->rules[i].verb == WEIR_BLOCK;
		struct rule_reading reading;

		if (!blocks && !has_rate(policy->rules[i].total))
			continue;
		engine_read_rule(engine, i, &reading);

		const struct row row = {.kind = blocks ? ROW_BLOCK : ROW_TOTAL,
		                        .key = i,
		                        .rule = i,
		                        .fill = blocks ? 0 : (float)reading.total.fill};

		if (tally_total(&reading.tally).packets)
			add_row(sample, &row, &reading.tally);
	}
}

/* A count that fell far has started again: its bucket was reclaimed, or weir attached afresh. One
 * that fell a little was read while a CPU was handing its share in. */
static double rate_of(uint64_t now, uint64_t before, double seconds)
{
	if (now >= before)
		return (double)(now - before) / seconds;
	return now < before / 2 ? (double)now / seconds : 0;
}

static void measure(float rate[WEIR_UNITS], struct weir_count now, struct weir_count before,
                    double seconds)
{
	rate[WEIR_PACKETS] = (float)rate_of(now.packets, before.packets, seconds);
	rate[WEIR_BYTES] = (float)rate_of(now.bytes, before.bytes, seconds);
}

static void measure_rows(struct sample *sample, bool is_new_policy)
{
	static const struct row newcomer;

	for (struct row *row = sample->rows.at; row < sample->rows.at + sample->rows.count; row++) {
		const uint32_t held = *find_slot(&sample->earlier, row);
		const struct row *before = held ? row_in(&sample->earlier, held) : &newcomer;

		if (row->kind != ROW_SOURCE && is_new_policy)
			continue;
		measure(row->offered, row->offered_so_far, before->offered_so_far, sample->seconds);
		measure(row->passed, row->passed_so_far, before->passed_so_far, sample->seconds);
	}
}

static void measure_interface(struct sample *sample, const struct interface_reading *before)
{
	memmove(sample->history + 1, sample->history,
	        (HISTORY_LENGTH - 1) * sizeof(sample->history[0]));
	sample->history_count = MIN(sample->history_count + 1, HISTORY_LENGTH);
	sample->history[0] = (struct verdict_rates){0};
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++) {
			float rate[WEIR_UNITS];

			measure(rate, sample->interface.tally[direction].of[verdict],
			        before->tally[direction].of[verdict], sample->seconds);
			for (int unit = 0; unit < WEIR_UNITS; unit++) {
				sample->rates[direction].of[verdict][unit] = rate[unit];
				sample->history[0].of[verdict][unit] += rate[unit];
			}
		}
	}
}

int sample_take(struct sample *sample, const struct engine *engine, bool is_new_policy,
                struct error *error)
{
	const struct interface_reading before = sample->interface;
	const struct rows spare = sample->earlier;
	const uint64_t now = monotonic_ns();

	sample->earlier = sample->rows;
	sample->rows = spare;
	sample->rows.count = 0;
	if (sample->monotonic_ns)
		sample->seconds = (double)(now - sample->monotonic_ns) / NS_PER_S;
	sample->monotonic_ns = now;
	sample->unix_ns = unix_ns();

	engine_read_interface(engine, &sample->interface);
	add_rules(sample, engine);
	if (engine_read_sources(engine, add_source, sample, error))
		return -1;
	if (sample->out_of_memory || (!sample->rows.capacity && !grow(&sample->rows)) ||
	    !build_index(&sample->rows))
		return out_of_memory(error);
	if (sample->seconds > 0) {
		measure_rows(sample, is_new_policy);
		measure_interface(sample, &before);
	}
	return 0;
}

void sample_free(struct sample *sample)
{
	free(sample->rows.at);
	free(sample->rows.index);
	free(sample->earlier.at);
	free(sample->earlier.index);
}
