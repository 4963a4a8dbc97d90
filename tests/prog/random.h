/* A seeded generator (SplitMix64), so that a failure repeats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/scope.h"

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
	return random_next(state) % bound;
}

static inline uint64_t random_between(uint64_t *state, uint64_t least, uint64_t most)
{
	return least + random_below(state, most - least + 1);
}

static inline bool one_in(uint64_t *state, uint64_t count)
{
	return random_below(state, count) == 0;
}

/* From 1 to `most`, with every order of magnitude as likely as any other. */
static inline uint64_t random_magnitude(uint64_t *state, uint64_t most)
{
	uint64_t bound = most >> random_below(state, 64 - __builtin_clzll(most));

	return random_between(state, bound / 2 + 1, bound);
}

#define RANDOM_OF(state, array) ((array)[random_below(state, ARRAY_SIZE(array))])
