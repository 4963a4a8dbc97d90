/* The senses in which two rules can be the same. */
#pragma once

#include "policy/rule.h"

/* Rules that are `same` have the same hash. */
struct likeness {
	bool (*same)(const struct rule *a, const struct rule *b);
	uint64_t (*hash)(const struct rule *rule);
};

/* One replaces the other: by name and direction or, unnamed, by verb, match and monitoring. */
extern const struct likeness by_identity;
/* One can take over the other's buckets: by verb, match, `per` and monitoring. */
extern const struct likeness by_lineage;
extern const struct likeness by_identity_and_lineage;

/* Lists are compared by path. */
bool same_verb_and_match(const struct rule *a, const struct rule *b);
int selector_compare(const struct selector *a, const struct selector *b);
/* Orders by the second address, if any, and the side that it is on. */
int filter_compare(const struct match *a, const struct match *b);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);
