/* Whether a device enforces the policy that it holds. */
#pragma once

#include "kernel/layout.h"

/*
 * `policy` is that of site_newest(). Writes to `text` what is wrong and the way out, or the empty
 * string. Fails only if it cannot look.
 */
int fault_find(const struct site *site, const struct policy *policy, char *text, size_t size,
               struct error *error);
