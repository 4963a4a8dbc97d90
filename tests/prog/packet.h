/* Frames built a layer at a time. Each layer writes its own type into the one before it. */
#pragma once

#include <linux/if_ether.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "policy/prefix.h"

#define PACKET_ROOM 9216

/* Starts all zero. */
struct packet {
	uint32_t length;
	uint32_t ip_at;
	uint32_t payload_at;
	uint32_t pppoe_at; /* 0 without PPPoE */
	uint32_t type_at;  /* the field that names the next layer; 0 before the first */
	uint8_t family;

	/* What only a tc program is told. */
	uint32_t mark;
	uint32_t gso_size;
	uint32_t gso_segs;
	uint32_t linear; /* if not 0, the rest of the frame lies in pages */

	uint8_t bytes[PACKET_ROOM];
};

/* A packet's contents, whatever its framing. Every field may be left out. */
struct flow {
	struct prefix from; /* 192.0.2.1 or 2001:db8::1 */
	struct prefix to;   /* 198.51.100.1 or 2001:db8:ffff::1 */
	uint8_t protocol;   /* UDP */
	uint16_t sport;     /* 40000 */
	uint16_t dport;     /* 9 */
	uint8_t flags;      /* TCP's, or the ICMP type */
	uint8_t tos;
	uint8_t hop_limit; /* 64 */
	uint32_t length;   /* of the frame: no payload */
};

/* An Ethernet frame with no other framing: PACKET(.from = ip("192.0.2.7"), .dport = 53). */
#define PACKET(...) packet_of((struct flow){__VA_ARGS__})
struct packet packet_of(struct flow flow);

/* Aborts on anything but an address. */
struct prefix ip(const char *text);
/* The nth IPv4 address, or IPv6 /64, from `first`. */
struct prefix nth_source(struct prefix first, uint32_t n);

void packet_ethernet(struct packet *packet, uint16_t type);
void packet_vlan(struct packet *packet, uint16_t tag_type, uint16_t id);
void packet_pppoe(struct packet *packet);
void packet_ip(struct packet *packet, const struct flow *flow);
/* Directly after an IPv4 header; `size` is a multiple of 4. */
void packet_options(struct packet *packet, uint32_t size);
/* An IPv6 extension header; `size` is a multiple of 8. */
void packet_extension(struct packet *packet, uint8_t type, uint32_t size);
void packet_fragment(struct packet *packet, uint16_t offset, bool more);
void packet_transport(struct packet *packet, const struct flow *flow);
/* Pads or cuts the frame to `length`, unless that is 0, and fills in lengths and the checksum. */
void packet_finish(struct packet *packet, uint32_t length);

/* Where the 32 bits that nth_source() counts in lie. */
uint32_t packet_source_at(const struct packet *packet);
uint8_t packet_tos(const struct packet *packet);

static inline uint16_t get16(const uint8_t *at)
{
	return (uint16_t)(at[0] << 8 | at[1]);
}

static inline void put16(uint8_t *at, uint32_t value)
{
	at[0] = (uint8_t)(value >> 8);
	at[1] = (uint8_t)value;
}
