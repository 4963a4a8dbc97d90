/* Prefixes as the program holds them. */
#pragma once

#include <endian.h>
#include <string.h>

#include "policy/prefix.h"
#include "shared/hash.h"

static inline struct weir_address address_of_prefix(const struct prefix *prefix)
{
	uint64_t halves[2];

	memcpy(halves, prefix->address, sizeof(halves));
	return (struct weir_address){be64toh(halves[0]), be64toh(halves[1])};
}

static inline struct prefix prefix_of_identity(const struct weir_identity *who)
{
	const uint64_t halves[2] = {htobe64(who->address.high), htobe64(who->address.low)};
	struct prefix prefix = {.family = weir_scope_family(who->scope),
	                        .length = weir_scope_length(who->scope)};

	memcpy(prefix.address, halves, sizeof(halves));
	return prefix;
}
