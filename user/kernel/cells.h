/* The lookup tables in weir_cells: from ports to selectors, and from addresses to chains. */
#pragma once

#include "policy/plan.h"
#include "shared/shape.h"

/* Laying out only advances `used`. Cell 0 stays unused, so that 0 can mean no table. */
struct cells {
	uint64_t *at;
	uint32_t used;
};

bool selector_matches_all(const struct selector *selector);

struct weir_selectors selectors_lay_out(const struct plan *plan, struct cells *cells);
void selectors_fill(const struct plan *plan, const struct weir_selectors *selectors,
                    const struct cells *cells);

struct weir_table table_lay_out(const struct plan_group *group, enum weir_family family,
                                struct cells *cells);
/* `chains` gives each target's first step. Returns the most halvings that a search takes. */
uint32_t table_fill(const struct plan_group *group, enum weir_family family, const uint32_t *chains,
                    const struct weir_table *table, const struct cells *cells);
