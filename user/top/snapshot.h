/* One refresh of `top` on stdout, where that is no terminal. */
#pragma once

#include "output/json.h"
#include "top/view.h"

/* Lists up to `limit` rows: as a line of JSON, or without `json` as a table. */
int snapshot_print(const struct view *view, size_t limit, struct json *json, struct error *error);
