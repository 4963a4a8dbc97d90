/* Builds the frames that the options describe, with valid checksums. */
#pragma once

#include <stddef.h>

#include "options.h"

#define FRAME_MAX 65535
/* A frame, and the virtio header that comes before a GSO packet. */
#define FRAME_ROOM (FRAME_MAX + 17)

/*
 * Writes the frame numbered `index` and returns its length, or 0 if --size cannot hold the headers.
 * `buffer` has FRAME_ROOM bytes, which are zero or hold an earlier frame of the same options.
 */
size_t frame_build(const struct options *options, uint64_t index, uint8_t *buffer);
