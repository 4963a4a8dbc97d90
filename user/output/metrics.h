/* The metrics that weir exports. None has a label for a source: a flood would multiply them. */
#pragma once

#include "kernel/attachment.h"
#include "output/exposition.h"

void metrics_start(struct exposition *exposition, bool as_json);
/* `attachment` may have no engine, if it could not be opened. */
void metrics_add(struct exposition *exposition, const char *device,
                 const struct attachment *attachment);
