#include "output/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "output/counters.h"

static int descending(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

/* Negative if the first is worse. Ties go by rule and address, so that a listing is repeatable. */
static int worst_first(const void *first, const void *second)
{
	const struct source_reading *a = first;
	const struct source_reading *b = second;
	const uint64_t a_packets = tally_total(&a->tally).packets;
	const uint64_t b_packets = tally_total(&b->tally).packets;
	int order = descending(a_packets - a->tally.of[WEIR_PASSED].packets,
	                       b_packets - b->tally.of[WEIR_PASSED].packets);

	if (!order)
		order = descending(a_packets, b_packets);
	if (!order)
		order = descending(b->rule, a->rule);
	return order ? order : memcmp(&a->address, &b->address, sizeof(a->address));
}

/* A full ranking is a heap with the mildest row on top. This settles `row` at or below `hole`. */
static void sift_down(struct ranking *ranking, size_t hole, struct source_reading row)
{
	struct source_reading *rows = ranking->at;

	for (size_t child = 2 * hole + 1; child < ranking->count; child = 2 * hole + 1) {
		if (child + 1 < ranking->count && worst_first(&rows[child], &rows[child + 1]) < 0)
			child++;
		if (worst_first(&row, &rows[child]) >= 0)
			break;
		rows[hole] = rows[child];
		hole = child;
	}
	rows[hole] = row;
}

static void append(struct ranking *ranking, const struct source_reading *source)
{
	ranking->out_of_memory |= APPEND(ranking, *source) < 0;
	if (ranking->count == ranking->limit)
		for (size_t parent = ranking->count / 2; parent-- > 0;)
			sift_down(ranking, parent, ranking->at[parent]);
}

void ranking_offer(const struct source_reading *source, void *context)
{
	struct ranking *ranking = context;

	ranking->offered++;
	if (ranking->count < ranking->limit)
		append(ranking, source);
	else if (ranking->count > 0 && worst_first(source, &ranking->at[0]) < 0)
		sift_down(ranking, 0, *source);
}

int ranking_finish(struct ranking *ranking, struct error *error)
{
	if (ranking->out_of_memory)
		return out_of_memory(error);
	if (ranking->count > 0)
		qsort(ranking->at, ranking->count, sizeof(*ranking->at), worst_first);
	return 0;
}

void ranking_free(struct ranking *ranking)
{
	free(ranking->at);
}

int rank_sources(const struct engine *engine, struct ranking *ranking, struct error *error)
{
	if (engine_read_sources(engine, ranking_offer, ranking, error) < 0)
		return -1;
	return ranking_finish(ranking, error);
}
