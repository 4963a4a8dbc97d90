/* Sharing out what there is only so much of. */
#pragma once

#include "kernel/parts.h"

/* The highest share for which min(need, share) of all the needs fits in the budget. */
uint32_t fair_share(const uint32_t *needs, uint32_t count, uint32_t budget);
/* How many buckets of its own the rule with this index could have. */
uint32_t sources_of(const struct succession *succession, uint32_t index);

/* `scratch` has a place for each rule. */
void overflow_divide(const struct succession *succession, uint32_t *scratch);
