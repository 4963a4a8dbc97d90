/* Taking weir's programs off a device. */
#pragma once

#include "kernel/layout.h"

/*
 * Removes each of weir's tenants in `site` but the holders that `keep` names, which may be NULL.
 * A clsact that weir made goes with its last filter, unless someone else has come to use it.
 * Returns whether there was anything to remove, or -1.
 */
int vacate(const struct site *site, const struct layout *keep, bool dry_run, struct error *error);

/* Removes the device's clsact if it holds no filter of anyone else's. Returns whether, or -1. */
int vacate_clsact(const struct site *site, struct error *error);
