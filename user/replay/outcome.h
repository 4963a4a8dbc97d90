/* What `replay` prints: the capture, the report of `stats`, and the bursts. */
#pragma once

#include "output/json.h"
#include "replay/replay.h"

/* Lists the `top` worst sources. As JSON, or without `json` as tables. */
int outcome_print(const struct replay *replay, size_t top, struct json *json, struct error *error);
