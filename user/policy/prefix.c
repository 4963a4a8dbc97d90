#include "policy/prefix.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "policy/address.h"

char *prefix_format(const struct prefix *prefix, char text[PREFIX_TEXT_SIZE])
{
	inet_ntop(prefix->family == WEIR_IPV4 ? AF_INET : AF_INET6, prefix->address, text,
	          PREFIX_TEXT_SIZE);
	if (prefix->length < family_bits(prefix->family)) {
		const size_t used = strlen(text);

		snprintf(text + used, PREFIX_TEXT_SIZE - used, "/%u", prefix->length);
	}
	return text;
}

struct prefix prefix_resize(const struct prefix *prefix, uint8_t length)
{
	return prefix_at(prefix->family, prefix_first(prefix) & ~host_mask(length), length);
}

bool prefix_contains(const struct prefix *outer, const struct prefix *inner)
{
	return outer->family == inner->family && outer->length <= inner->length &&
	       (prefix_first(inner) & ~host_mask(outer->length)) == prefix_first(outer);
}

int prefix_compare(const struct prefix *a, const struct prefix *b)
{
	_Static_assert(sizeof(*a) == 18, "its bytes are its order");
	return memcmp(a, b, sizeof(*a));
}

bool is_link_local(const struct prefix *address)
{
	static const struct prefix link_local = {WEIR_IPV6, {0xfe, 0x80}, 10};

	return prefix_contains(&link_local, address);
}
