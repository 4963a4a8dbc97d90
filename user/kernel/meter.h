/* Turns a rule's rate into the meter that bucket.h computes with. */
#pragma once

#include "policy/rule.h"
#include "shared/bucket.h"

/* `unix_offset_ns` is Unix time minus the time that the meter will be given. */
struct weir_meter meter_make(const struct rate *rate, enum weir_unit unit,
                             const struct action *action, uint64_t unix_offset_ns);
/* Sets part of the burst aside for them; see bpf/stock.h. */
void meter_allow_stocks(struct weir_meter *meter, enum weir_unit unit, uint32_t cpus);

/* Makes the buckets of `previous` keep at `now` the tokens that they have. Without `previous`,
 * buckets that any other revision wrote are full. */
void meter_continue(struct weir_meter *meter, const struct weir_meter *previous, uint64_t now);
