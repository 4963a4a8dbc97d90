/* Finds like rules among many, in linear time. */
#pragma once

#include "policy/compare.h"
#include "policy/policy.h"

/*
 * For each rule of `next`, the index of a like rule of `current`, or NO_RULE; no index appears
 * twice. Each of `likenesses`, up to a NULL, pairs the rules that those before it left over.
 * Returns NULL when out of memory; the caller frees it.
 */
uint32_t *pair_rules(const struct policy *current, const struct policy *next,
                     const struct likeness *const *likenesses);

/* Refuses a policy in which one rule would replace another. */
int refuse_twins(const struct policy *policy, const char *file_name, struct error *error);
