/* One step from the programs that a device has to those of a layout, or back if it fails. */
#pragma once

#include "kernel/layout.h"

enum change_outcome {
	CHANGE_DONE,
	CHANGE_FAILED,
	CHANGE_XDP_REFUSED, /* by the driver; tc may still do */
};

struct change {
	const struct site *site;
	const struct engine *previous; /* or NULL */
	const struct plan *plan;
	const struct layout *layout;
	bool keep_queues; /* leave the shaper as it is, even if it is broken */
};

/* Sets `error` unless it is done. */
enum change_outcome change_make(const struct change *change, struct error *error);
