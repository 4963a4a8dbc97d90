/* The worst of a stream of readings, in memory that grows only with how many are kept. */
#pragma once

#include "kernel/readings.h"

/* Starts as {.limit = N}. */
struct ranking {
	size_t limit;
	struct source_reading *at;
	size_t count;
	size_t offered;
	bool out_of_memory;
};

/* A visitor for engine_read_sources(); `context` is the ranking. */
void ranking_offer(const struct source_reading *source, void *context);
/* Puts the readings in order: most packets over the limit first, then most packets. */
int ranking_finish(struct ranking *ranking, struct error *error);
void ranking_free(struct ranking *ranking);

/* Offers every source of `engine`, and finishes. */
int rank_sources(const struct engine *engine, struct ranking *ranking, struct error *error);
