/* A token bucket with no rounding, to hold the program against. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "shared/terms.h"

/* In packets or bits, times the period in nanoseconds. */
typedef __int128 exact_tokens;

struct exact_bucket {
	enum weir_unit unit;
	uint64_t amount; /* packets or bits a period; 0 for a bucket that is not there */
	uint64_t period_ms;
	uint64_t burst; /* packets or bytes */
	bool stepped;

	exact_tokens missing; /* from a full bucket, at `updated_ns` */
	uint64_t updated_ns;
};

/* As a rule would give it, after a space. */
void exact_print(const struct exact_bucket *bucket, FILE *out);

exact_tokens exact_cost(const struct exact_bucket *bucket, uint32_t length);
exact_tokens exact_capacity(const struct exact_bucket *bucket);
/* What comes in between two times. */
exact_tokens exact_refill(const struct exact_bucket *bucket, uint64_t from_ns, uint64_t to_ns);
void exact_advance(struct exact_bucket *bucket, uint64_t now_ns);
/* The tokens beyond what a packet needs to pass; negative if it does not. */
exact_tokens exact_spare(const struct exact_bucket *bucket, uint32_t length);
