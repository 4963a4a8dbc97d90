/* Prefixes in the form in which they are sorted in bulk. */
#pragma once

#include "policy/address.h"

/* A prefix, and what a rule says of it. A list that is being read uses only the prefix. */
struct claim {
	uint64_t high;
	uint64_t low;
	uint8_t family;
	uint8_t length;
	uint8_t key_length;
	bool has_total;
	uint32_t rule;
};

static inline struct claim claim_of(const struct prefix *prefix)
{
	const uint128 first = prefix_first(prefix);

	return (struct claim){.high = (uint64_t)(first >> 64),
	                      .low = (uint64_t)first,
	                      .family = prefix->family,
	                      .length = prefix->length};
}

static inline struct prefix claim_prefix(const struct claim *claim)
{
	return prefix_at(claim->family, from_halves(claim->high, claim->low), claim->length);
}

static inline bool same_prefix(const struct claim *a, const struct claim *b)
{
	return a->high == b->high && a->low == b->low && a->length == b->length &&
	       a->family == b->family;
}

/* A stable sort into the order of prefix_compare(), linear for a few runs that are sorted. */
int claims_sort(struct claim *claims, size_t count, struct error *error);
