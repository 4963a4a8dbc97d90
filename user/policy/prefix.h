/* IPv4 and IPv6 prefixes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "shared/terms.h"

#define PREFIX_TEXT_SIZE 50

struct prefix {
	uint8_t family;      /* enum weir_family */
	uint8_t address[16]; /* network order, IPv4 in the first four bytes, zero past `length` */
	uint8_t length;
};

static inline uint8_t family_bits(enum weir_family family)
{
	return family == WEIR_IPV4 ? 32 : 128;
}

/* Reads ADDRESS or ADDRESS/LENGTH. */
int prefix_parse(const char *text, struct prefix *prefix, struct error *error);
/* A single address is written without its length. Returns `text`. */
char *prefix_format(const struct prefix *prefix, char text[PREFIX_TEXT_SIZE]);
/* The same address with another length, cleared past it. */
struct prefix prefix_resize(const struct prefix *prefix, uint8_t length);
bool prefix_contains(const struct prefix *outer, const struct prefix *inner);
/* Within fe80::/10. */
bool is_link_local(const struct prefix *address);

/* Orders by family, address and length, so that a prefix comes just before those inside it. */
int prefix_compare(const struct prefix *a, const struct prefix *b);
