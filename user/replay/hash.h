/* Hashing for replay's own tables. It is not seeded, so that a replay can be repeated exactly. */
#pragma once

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "shared/hash.h"

static inline uint64_t hash_bytes(const uint8_t *bytes, size_t size)
{
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, MIN(size - at, sizeof(word)));
		hash = weir_hash_finish(hash ^ word);
	}
	return hash ^ hash >> 32;
}
