#include "packet.h"

#include <arpa/inet.h>
#include <linux/ppp_defs.h>
#include <stdlib.h>
#include <string.h>

struct prefix ip(const char *text)
{
	struct prefix address = {.family = strchr(text, ':') ? WEIR_IPV6 : WEIR_IPV4};

	address.length = family_bits(address.family);
	if (inet_pton(address.family == WEIR_IPV6 ? AF_INET6 : AF_INET, text, address.address) != 1)
		abort();
	return address;
}

struct prefix nth_source(struct prefix first, uint32_t n)
{
	uint8_t *at = first.address + (first.family == WEIR_IPV6 ? 4 : 0);
	uint32_t number = ((uint32_t)get16(at) << 16 | get16(at + 2)) + n;

	put16(at, number >> 16);
	put16(at + 2, number);
	return first;
}

static uint8_t *append(struct packet *packet, uint32_t size)
{
	uint8_t *layer = packet->bytes + packet->length;

	if (size > PACKET_ROOM - packet->length)
		abort();
	packet->length += size;
	return layer;
}

void packet_ethernet(struct packet *packet, uint16_t type)
{
	uint8_t *header = append(packet, ETH_HLEN);

	header[0] = header[ETH_ALEN] = 2;
	header[ETH_ALEN - 1] = 1;
	packet->type_at = ETH_HLEN - 2;
	put16(packet->bytes + packet->type_at, type);
}

void packet_vlan(struct packet *packet, uint16_t tag_type, uint16_t id)
{
	put16(packet->bytes + packet->type_at, tag_type);
	put16(append(packet, 4), id);
	packet->type_at = packet->length - 2;
}

void packet_pppoe(struct packet *packet)
{
	put16(packet->bytes + packet->type_at, ETH_P_PPP_SES);
	packet->pppoe_at = packet->length;

	uint8_t *header = append(packet, 8);

	header[0] = 0x11;
	put16(header + 2, 1);
	packet->type_at = packet->length - 2;
}

static void announce_ip(struct packet *packet)
{
	static const uint16_t ethertypes[] = {ETH_P_IP, ETH_P_IPV6};
	static const uint16_t ppp_types[] = {PPP_IP, PPP_IPV6};

	if (packet->type_at)
		put16(packet->bytes + packet->type_at,
		      (packet->pppoe_at ? ppp_types : ethertypes)[packet->family]);
}

static void put_address(uint8_t *at, const struct prefix *address, const char *otherwise)
{
	struct prefix chosen = address->length ? *address : ip(otherwise);

	memcpy(at, chosen.address, family_bits(chosen.family) / 8);
}

void packet_ip(struct packet *packet, const struct flow *flow)
{
	uint8_t hop_limit = flow->hop_limit ?: 64;

	packet->family = flow->from.length ? flow->from.family : flow->to.family;
	packet->ip_at = packet->length;
	announce_ip(packet);

	uint8_t *header = append(packet, packet->family == WEIR_IPV4 ? 20 : 40);

	if (packet->family == WEIR_IPV4) {
		put16(header, 0x4500 | flow->tos);
		header[8] = hop_limit;
		put_address(header + 12, &flow->from, "192.0.2.1");
		put_address(header + 16, &flow->to, "198.51.100.1");
		packet->type_at = packet->ip_at + 9;
	} else {
		put16(header, 0x600a | flow->tos << 4);
		put16(header + 2, 0xbcde);
		header[7] = hop_limit;
		put_address(header + 8, &flow->from, "2001:db8::1");
		put_address(header + 24, &flow->to, "2001:db8:ffff::1");
		packet->type_at = packet->ip_at + 6;
	}
}

void packet_options(struct packet *packet, uint32_t size)
{
	memset(append(packet, size), 1, size);
	packet->bytes[packet->ip_at] += size / 4;
}

void packet_extension(struct packet *packet, uint8_t type, uint32_t size)
{
	packet->bytes[packet->type_at] = type;
	packet->type_at = packet->length;
	append(packet, size)[1] = size / 8 - 1;
}

void packet_fragment(struct packet *packet, uint16_t offset, bool more)
{
	if (packet->family == WEIR_IPV4) {
		put16(packet->bytes + packet->ip_at + 6, offset / 8 | more << 13);
		return;
	}
	packet_extension(packet, IPPROTO_FRAGMENT, 8);
	put16(packet->bytes + packet->type_at + 2, offset | more);
}

void packet_transport(struct packet *packet, const struct flow *flow)
{
	uint8_t protocol = flow->protocol ?: IPPROTO_UDP;
	uint8_t *header = append(packet, protocol == IPPROTO_TCP ? 20 : 8);

	packet->bytes[packet->type_at] = protocol;
	packet->payload_at = packet->length;
	if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) {
		header[0] = flow->flags;
		return;
	}
	put16(header, flow->sport ?: 40000);
	put16(header + 2, flow->dport ?: 9);
	if (protocol == IPPROTO_TCP)
		put16(header + 12, 0x5000 | flow->flags);
}

static void put_checksum(uint8_t *header)
{
	uint32_t sum = 0;

	put16(header + 10, 0);
	for (int i = 0; i < (header[0] & 15) * 4; i += 2)
		sum += get16(header + i);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	put16(header + 10, ~sum);
}

void packet_finish(struct packet *packet, uint32_t length)
{
	uint8_t *header = packet->bytes + packet->ip_at;

	if (length > PACKET_ROOM)
		abort();
	if (length)
		packet->length = length;

	uint32_t ip_length = packet->length - packet->ip_at;

	if (packet->pppoe_at)
		put16(packet->bytes + packet->pppoe_at + 4, ip_length + 2);
	if (packet->family == WEIR_IPV6) {
		put16(header + 4, ip_length - 40);
		return;
	}
	put16(header + 2, ip_length);
	put_checksum(header);
}

struct packet packet_of(struct flow flow)
{
	struct packet packet = {};

	packet_ethernet(&packet, 0);
	packet_ip(&packet, &flow);
	packet_transport(&packet, &flow);
	packet_finish(&packet, flow.length);
	return packet;
}

uint32_t packet_source_at(const struct packet *packet)
{
	return packet->ip_at + 12;
}

uint8_t packet_tos(const struct packet *packet)
{
	uint16_t first = get16(packet->bytes + packet->ip_at);

	return (uint8_t)(packet->family == WEIR_IPV4 ? first : first >> 4);
}
