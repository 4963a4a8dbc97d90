/* What governs one address. */
#pragma once

#include "output/report.h"

/*
 * Finds the rules whose WHO covers `address`, less those that an allow or a block leaves with none
 * of its packets, and reads its buckets. `focus` starts all zero. A prefix is refused if it spans
 * several sources, or if it is no source and the rules tell its addresses apart.
 */
int focus_on(const struct engine *engine, const struct prefix *address, struct focus *focus,
             struct error *error);
