#include "policy/address.h"

#include <arpa/inet.h>

#define MAPPED_LENGTH 96 /* of ::ffff:0:0/96 */

/* Up to three decimal digits. Returns what follows them, or NULL if there are none. */
static const char *scan_small(const char *at, const char *end, unsigned int *value)
{
	const char *start = at;

	*value = 0;
	while (at < end && at - start < 3 && *at >= '0' && *at <= '9')
		*value = *value * 10 + (unsigned int)(*at++ - '0');
	return at > start ? at : NULL;
}

/* inet_pton() refuses the leading zeros that lists pad their columns with. */
static bool scan_ipv4(const char *at, const char *end, uint8_t *bytes)
{
	for (int i = 0; i < 4; i++) {
		unsigned int value;

		if (i && (at == end || *at++ != '.'))
			return false;
		at = scan_small(at, end, &value);
		if (!at || value > UINT8_MAX)
			return false;
		bytes[i] = (uint8_t)value;
	}
	return at == end;
}

bool address_scan(const char *text, size_t length, struct prefix *address)
{
	char copy[INET6_ADDRSTRLEN];

	*address = (struct prefix){.family = WEIR_IPV4, .length = 32};
	if (scan_ipv4(text, text + length, address->address))
		return true;
	if (length >= sizeof(copy) || !memchr(text, ':', length))
		return false;
	memcpy(copy, text, length);
	copy[length] = '\0';
	*address = (struct prefix){.family = WEIR_IPV6, .length = 128};
	return inet_pton(AF_INET6, copy, address->address) == 1;
}

/*
 * Servers log IPv4 clients as ::ffff:192.0.2.7. The whole /96 stays IPv6: bogon lists hold it,
 * and do not mean all of IPv4.
 */
static struct prefix unmapped(const struct prefix *prefix)
{
	const uint128 first = prefix_first(prefix);

	if (prefix->length <= MAPPED_LENGTH || first >> 32 != 0xffff)
		return *prefix;
	return prefix_at(WEIR_IPV4, first << MAPPED_LENGTH, prefix->length - MAPPED_LENGTH);
}

/* A number of bits, or an IPv4 netmask. */
static bool scan_length(const char *text, struct prefix *prefix)
{
	const char *end = text + strlen(text);
	unsigned int length;
	uint32_t mask;

	if (scan_small(text, end, &length) != end) {
		if (prefix->family != WEIR_IPV4 || !scan_ipv4(text, end, (uint8_t *)&mask))
			return false;
		length = (unsigned int)__builtin_popcount(mask);
		/* As a router's wildcard, 0.0.0.0 means one host and not all of them. */
		if (!length || ntohl(mask) != UINT32_MAX << (32 - length))
			return false;
	}
	if (length > family_bits(prefix->family))
		return false;
	prefix->length = (uint8_t)length;
	return true;
}

static int refuse_host_bits(const char *text, const struct prefix *prefix, struct error *error)
{
	const struct prefix network = prefix_resize(prefix, prefix->length);
	const struct prefix host = prefix_resize(prefix, family_bits(prefix->family));
	char texts[2][PREFIX_TEXT_SIZE];

	return bad_input(error,
	                 WORD " has host bits set: write %s for the network or %s for the host",
	                 text, prefix_format(&network, texts[0]), prefix_format(&host, texts[1]));
}

int prefix_parse(const char *text, struct prefix *prefix, struct error *error)
{
	const char *slash = strchrnul(text, '/');
	struct prefix read;

	if (!address_scan(text, (size_t)(slash - text), &read))
		return bad_input(error,
		                 WORD " is not an address: write one like 192.0.2.7, 192.0.2.0/24 "
		                      "or 2001:db8::/32",
		                 text);
	if (*slash && !scan_length(slash + 1, &read))
		return bad_input(error, WORD " has a bad prefix length: write /0 to /%u", text,
		                 family_bits(read.family));
	if (prefix_first(&read) & host_mask(read.length))
		return refuse_host_bits(text, &read, error);
	*prefix = unmapped(&read);
	return 0;
}

static int split_range(uint8_t family, uint128 first, uint128 last, struct prefix *prefixes)
{
	uint8_t length = family_bits(family);

	for (int count = 0;; first++) {
		while (length < 128 && (first | host_mask(length)) > last)
			length++;
		while (length && !(first & host_mask(length - 1)) &&
		       (first | host_mask(length - 1)) <= last)
			length--;
		prefixes[count++] = prefix_at(family, first, length);
		first |= host_mask(length);
		if (first == last)
			return count;
	}
}

int range_parse(const char *text, struct prefix prefixes[MAX_RANGE_PREFIXES], struct error *error)
{
	const char *dash = strchr(text, '-');
	struct prefix first;
	struct prefix last;

	if (!dash)
		return prefix_parse(text, prefixes, error) ? -1 : 1;
	if (!address_scan(text, (size_t)(dash - text), &first) ||
	    !address_scan(dash + 1, strlen(dash + 1), &last))
		return bad_input(error,
		                 WORD " is not an address range: write both ends in full, like "
		                      "192.0.2.10-192.0.2.20",
		                 text);
	first = unmapped(&first);
	last = unmapped(&last);
	if (first.family != last.family)
		return bad_input(error, WORD " mixes IPv4 and IPv6: write a range for each", text);
	if (prefix_first(&first) > prefix_first(&last))
		return bad_input(error, WORD " runs backwards: write the lower address first",
		                 text);
	return split_range(first.family, prefix_first(&first), prefix_last(&last), prefixes);
}
