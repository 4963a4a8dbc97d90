/* Keeping up with an interface while other commands change it. */
#pragma once

#include "cmd/device.h"

enum followed {
	FOLLOWED_SAME,
	FOLLOWED_CHANGE,
	FOLLOWED_DETACH, /* or the interface is gone */
};

/*
 * Returns an enum followed, or -1. After a change `attachment` is the new one and `old`, which
 * starts all zero, what it was. `old` needs attachment_close() in any case.
 */
int follow_attachment(struct attachment *attachment, struct attachment *old, struct error *error);
