#include "dissect.h"

#include <linux/ppp_defs.h>
#include <string.h>

#include "framings.h"

#define MOST_EXTENSIONS 8

/* The bytes that are left to read. */
struct rest {
	const uint8_t *at;
	uint32_t size;
	uint32_t missing; /* past them, by the IP length */
};

static void pass_over(struct rest *rest, uint32_t size)
{
	size = size < rest->size ? size : rest->size;
	rest->at += size;
	rest->size -= size;
}

/* A length of 0 stands for one that is too large for its field. */
static void end_at(struct rest *rest, uint32_t length)
{
	if (length && length < rest->size)
		rest->size = length;
	rest->missing = length ? length - rest->size : 0;
}

static uint16_t take16(struct rest *rest)
{
	uint16_t value = rest->size >= 2 ? get16(rest->at) : 0;

	pass_over(rest, 2);
	return value;
}

static bool is_tag(uint16_t type)
{
	return type == ETH_P_8021Q || type == ETH_P_8021AD || type == ETH_P_QINQ1;
}

static uint16_t read_pppoe(struct rest *rest)
{
	pass_over(rest, 6);
	if (rest->size < 2)
		return 0;

	/* PPP may leave out a protocol's leading zero. */
	bool is_short = rest->at[0] & 1;
	uint16_t protocol = is_short ? rest->at[0] : get16(rest->at);

	pass_over(rest, is_short ? 1 : 2);
	if (protocol == PPP_IP)
		return ETH_P_IP;
	return protocol == PPP_IPV6 ? ETH_P_IPV6 : 0;
}

static uint16_t read_link(struct rest *rest)
{
	pass_over(rest, 2 * ETH_ALEN);

	uint16_t type = take16(rest);

	for (int tags = 0; tags < MOST_VLAN_TAGS && is_tag(type); tags++) {
		pass_over(rest, 2);
		type = take16(rest);
	}
	return type == ETH_P_PPP_SES ? read_pppoe(rest) : type;
}

static void read_addresses(const uint8_t *at, enum weir_family family, struct dissection *found)
{
	size_t size = family_bits(family) / 8;

	for (int side = 0; side < WEIR_SIDES; side++) {
		found->address[side] = (struct prefix){.family = family, .length = size * 8};
		memcpy(found->address[side].address, at + side * size, size);
	}
	found->kind = FRAME_IP;
}

static void read_ports(struct rest rest, struct dissection *found)
{
	bool is_tcp = found->protocol == IPPROTO_TCP;
	uint16_t dhcp = found->address[WEIR_FROM].family == WEIR_IPV4 ? 67 : 546;

	if (!is_tcp && found->protocol != IPPROTO_UDP)
		return;
	found->hides_ports = rest.size < (is_tcp ? 14 : 4);
	found->has_ports = !found->hides_ports;
	if (found->hides_ports)
		return;
	found->is_syn = is_tcp && (rest.at[13] & TH_SYN) && !(rest.at[13] & TH_ACK);
	found->keeps_link_up = !is_tcp;
	for (int side = 0; side < WEIR_SIDES; side++) {
		found->port[side] = take16(&rest);
		found->keeps_link_up &= found->port[side] == dhcp || found->port[side] == dhcp + 1;
	}
}

static void read_ipv4(struct rest rest, struct dissection *found)
{
	const uint8_t *header = rest.at;

	if (rest.size < 20 || (header[0] & 15) < 5)
		return;
	read_addresses(header + 12, WEIR_IPV4, found);
	found->protocol = header[9];
	end_at(&rest, get16(header + 2));
	pass_over(&rest, (header[0] & 15) * 4);
	if (header[6] & 0x20) {
		/* A receiver keeps whole units of 8 bytes of all but the last fragment. */
		const uint32_t kept = (rest.size + rest.missing) & ~7U;

		rest.size = kept < rest.size ? kept : rest.size;
	}
	if (!(get16(header + 6) & 0x1fff))
		read_ports(rest, found);
}

static bool is_extension(uint8_t protocol)
{
	return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING ||
	       protocol == IPPROTO_FRAGMENT || protocol == IPPROTO_DSTOPTS;
}

static void read_ipv6(struct rest rest, struct dissection *found)
{
	const uint8_t *header = rest.at;
	bool is_later = false;

	if (rest.size < 40)
		return;
	read_addresses(header + 8, WEIR_IPV6, found);
	found->protocol = header[6];
	pass_over(&rest, 40);
	end_at(&rest, get16(header + 4));
	for (int i = 0; i < MOST_EXTENSIONS && is_extension(found->protocol); i++) {
		bool is_fragment = found->protocol == IPPROTO_FRAGMENT;

		if (rest.size < 4 || rest.size + rest.missing < 8 || is_later)
			break;
		is_later = is_fragment && get16(rest.at + 2) >> 3;
		found->protocol = rest.at[0];
		pass_over(&rest, is_fragment ? 8 : 8 * (rest.at[1] + 1));
	}
	found->hides_protocol = is_extension(found->protocol);
	found->only_claims_protocol = is_later;
	if (is_later)
		return;
	found->hides_ports = found->hides_protocol;
	found->keeps_link_up = found->protocol == IPPROTO_ICMPV6 && header[7] == 255 && rest.size &&
	                       rest.at[0] >= 133 && rest.at[0] <= 137;
	read_ports(rest, found);
}

struct dissection dissect(const struct packet *packet)
{
	struct rest rest = {.at = packet->bytes, .size = packet->length};
	struct dissection found = {.kind = FRAME_MALFORMED};
	uint16_t type = read_link(&rest);

	if (type == ETH_P_IP)
		read_ipv4(rest, &found);
	else if (type == ETH_P_IPV6)
		read_ipv6(rest, &found);
	else if (!is_tag(type))
		found.kind = FRAME_NOT_IP;
	return found;
}
