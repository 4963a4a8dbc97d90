/* Addresses as numbers, and the ways to write a set of them. */
#pragma once

#include <endian.h>
#include <string.h>

#include "policy/prefix.h"

/* As an address, it has IPv4 in its top 32 bits. */
typedef unsigned __int128 uint128;

#define LAST_ADDRESS (~(uint128)0)
#define MAX_RANGE_PREFIXES 254

/* For a user's word in an error, cut short enough to leave room for the way out. */
#define WORD "\"%.100s\""

static inline uint128 from_halves(uint64_t high, uint64_t low)
{
	return (uint128)high << 64 | low;
}

static inline uint128 prefix_first(const struct prefix *prefix)
{
	uint64_t halves[2];

	memcpy(halves, prefix->address, sizeof(halves));
	return from_halves(be64toh(halves[0]), be64toh(halves[1]));
}

static inline uint128 host_mask(uint8_t length)
{
	return length < 128 ? LAST_ADDRESS >> length : 0;
}

static inline uint128 prefix_last(const struct prefix *prefix)
{
	return prefix_first(prefix) | host_mask(prefix->length);
}

static inline struct prefix prefix_at(uint8_t family, uint128 first, uint8_t length)
{
	const uint64_t halves[2] = {htobe64((uint64_t)(first >> 64)), htobe64((uint64_t)first)};
	struct prefix prefix = {.family = family, .length = length};

	memcpy(prefix.address, halves, sizeof(halves));
	return prefix;
}

/* Whether the `length` bytes at `text` are one address, and nothing else. */
bool address_scan(const char *text, size_t length, struct prefix *address);

/* Reads ADDRESS, PREFIX or FIRST-LAST as the fewest prefixes. Returns how many, or -1. */
int range_parse(const char *text, struct prefix prefixes[MAX_RANGE_PREFIXES], struct error *error);
