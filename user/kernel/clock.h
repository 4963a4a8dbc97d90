/* The time as an engine's programs see it. */
#pragma once

#include "kernel/engine.h"

uint64_t engine_now(const struct engine *engine);
/* Unix time less engine_now(). */
uint64_t engine_unix_offset(const struct engine *engine);
