/* Putting a plan in force on a device. */
#pragma once

#include "kernel/attachment.h"
#include "kernel/layout.h"

/*
 * `current` is the engine of site_newest(), or NULL, and the lock is held. `site` is out of date
 * afterwards. Returns the reason for the hook that ingress is on, or -1.
 */
int commit_plan(struct site *site, const struct engine *current, const struct plan *plan,
                const struct commit_options *options, struct error *error);
