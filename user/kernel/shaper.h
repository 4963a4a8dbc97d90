/* The queues in which `delay` keeps packets: the device's own going out, and an IFB's coming in. */
#pragma once

#include "kernel/needs.h"
#include "kernel/site.h"

/* Refuses what shaper_provide() would, as far as can be known without trying. */
int shaper_check(const struct site *site, const struct needs *needs, struct error *error);

/* Sets up the queues that are needed. With one for ingress, the caller closes `diverter->fd`. */
int shaper_provide(const struct site *site, const struct plan *plan, const struct needs *needs,
                   struct program *diverter, struct error *error);

/* Takes away the queues that are not needed. Returns whether there were any, or -1. */
int shaper_trim(const struct site *site, const struct needs *needs, bool dry_run,
                struct error *error);

/* Returns whether packets in that direction find their queue as weir set it up, or -1. */
int shaper_is_intact(const struct site *site, enum weir_direction direction, struct error *error);
