#include "frame.h"

#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>

#include <linux/virtio_net.h>

#define VLAN_TAG_SIZE 4
#define ICMP_HEADER_SIZE 8

/* tests/net/harness.bash gives every device this address, so any frame suits any device. */
static const uint8_t mac[ETH_ALEN] = {2, 0, 0, 0, 0, 1};

struct packet {
	const struct options *options;
	struct address from, to;
	size_t transport_length; /* header and payload */
};

static bool is_ipv6(const struct address *address)
{
	return address->family == AF_INET6;
}

static size_t address_size(const struct address *address)
{
	return is_ipv6(address) ? sizeof(struct in6_addr) : sizeof(struct in_addr);
}

/* On to a later IPv4 address or IPv6 /64. */
static void advance(struct address *address, uint64_t steps)
{
	for (int i = is_ipv6(address) ? 7 : 3; i >= 0; i--) {
		steps += address->bytes[i];
		address->bytes[i] = steps;
		steps >>= 8;
	}
}

/* SplitMix64's finaliser: a run is repeatable, and threads share no state. */
static uint64_t scramble(uint64_t value)
{
	value += 0x9e3779b97f4a7c15;
	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
	value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
	return value ^ (value >> 31);
}

static void randomise_host(struct address *address, uint64_t index)
{
	for (size_t i = address->length / 8; i < address_size(address); i++) {
		uint8_t host = i == address->length / 8 ? 0xff >> (address->length % 8) : 0xff;

		address->bytes[i] ^= scramble(index * sizeof(address->bytes) + i) & host;
	}
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
	return mempcpy(at, bytes, size);
}

static uint8_t *put16(uint8_t *at, uint16_t value)
{
	return put(at, &(uint16_t){htons(value)}, sizeof(value));
}

static uint16_t add_words(uint32_t sum, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i += 2) {
		uint16_t word;

		memcpy(&word, (const uint8_t *)data + i, sizeof(word));
		sum += ntohs(word);
	}
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

static uint8_t *put_link(uint8_t *at, const struct options *options)
{
	at = put(at, mac, sizeof(mac));
	at = put(at, mac, sizeof(mac));
	for (uint32_t i = 0; i < options->tags; i++)
		at = put16(put16(at, ETHERTYPE_VLAN), options->vlan);
	if (options->arp)
		return put16(at, ETHERTYPE_ARP);
	return put16(at, is_ipv6(&options->from) ? ETHERTYPE_IPV6 : ETHERTYPE_IP);
}

static void put_arp(uint8_t *at, const struct packet *packet)
{
	struct arphdr header = {htons(ARPHRD_ETHER), htons(ETHERTYPE_IP), ETH_ALEN,
	                        sizeof(struct in_addr), htons(ARPOP_REPLY)};

	at = put(at, &header, sizeof(header));
	at = put(put(at, mac, sizeof(mac)), packet->from.bytes, header.ar_pln);
	put(put(at, mac, sizeof(mac)), packet->to.bytes, header.ar_pln);
}

static uint8_t *put_ipv4(uint8_t *at, const struct packet *packet)
{
	struct iphdr header = {
	        .version = 4,
	        .ihl = sizeof(header) / 4,
	        .tos = packet->options->tos,
	        .tot_len = htons(sizeof(header) + packet->transport_length),
	        .ttl = packet->options->ttl,
	        .protocol = packet->options->protocol,
	};

	memcpy(&header.saddr, packet->from.bytes, sizeof(header.saddr));
	memcpy(&header.daddr, packet->to.bytes, sizeof(header.daddr));
	header.check = htons(~add_words(0, &header, sizeof(header)));
	return put(at, &header, sizeof(header));
}

static uint8_t *put_ipv6(uint8_t *at, const struct packet *packet)
{
	struct ip6_hdr header = {
	        .ip6_flow = htonl(6 << 28 | packet->options->tos << 20),
	        .ip6_plen = htons(packet->transport_length),
	        .ip6_nxt = packet->options->protocol,
	        .ip6_hlim = packet->options->ttl,
	};

	memcpy(&header.ip6_src, packet->from.bytes, sizeof(header.ip6_src));
	memcpy(&header.ip6_dst, packet->to.bytes, sizeof(header.ip6_dst));
	return put(at, &header, sizeof(header));
}

static uint16_t pseudo_header_sum(const struct packet *packet)
{
	size_t size = address_size(&packet->from);
	uint32_t sum = packet->options->protocol + packet->transport_length;

	return add_words(add_words(sum, packet->from.bytes, size), packet->to.bytes, size);
}

/* The payload is all zeros, so only the header counts. */
static uint16_t checksum(const struct packet *packet, const void *header, size_t size)
{
	uint16_t sum = packet->options->protocol == IPPROTO_ICMP ? 0 : pseudo_header_sum(packet);

	if (packet->options->gso)
		return sum; /* whoever cuts the segments finishes it */
	sum = ~add_words(sum, header, size);
	return sum ? sum : 0xffff;
}

static void put_tcp(uint8_t *at, const struct packet *packet)
{
	struct tcphdr header = {
	        .source = htons(packet->options->sport),
	        .dest = htons(packet->options->dport),
	        .doff = sizeof(header) / 4,
	        .syn = packet->options->syn,
	        .ack = packet->options->ack,
	};

	header.check = htons(checksum(packet, &header, sizeof(header)));
	put(at, &header, sizeof(header));
}

static void put_udp(uint8_t *at, const struct packet *packet)
{
	struct udphdr header = {
	        .source = htons(packet->options->sport),
	        .dest = htons(packet->options->dport),
	        .len = htons(packet->transport_length),
	};

	header.check = htons(checksum(packet, &header, sizeof(header)));
	put(at, &header, sizeof(header));
}

static void put_icmp(uint8_t *at, const struct packet *packet)
{
	uint8_t header[ICMP_HEADER_SIZE] = {packet->options->icmp_type};

	put16(header + 2, checksum(packet, header, sizeof(header)));
	put(at, header, sizeof(header));
}

static void put_ip(uint8_t *at, const struct packet *packet)
{
	uint32_t protocol = packet->options->protocol;

	at = is_ipv6(&packet->from) ? put_ipv6(at, packet) : put_ipv4(at, packet);
	if (protocol == IPPROTO_TCP)
		put_tcp(at, packet);
	else if (protocol == IPPROTO_UDP)
		put_udp(at, packet);
	else if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6)
		put_icmp(at, packet);
}

static size_t transport_offset(const struct options *options)
{
	size_t link = options->tun ? 0 : ETH_HLEN + options->tags * VLAN_TAG_SIZE;

	return link + (is_ipv6(&options->from) ? sizeof(struct ip6_hdr) : sizeof(struct iphdr));
}

static uint8_t *put_virtio(uint8_t *at, const struct options *options)
{
	struct virtio_net_hdr header = {
	        .flags = VIRTIO_NET_HDR_F_NEEDS_CSUM,
	        .gso_type = is_ipv6(&options->from) ? VIRTIO_NET_HDR_GSO_TCPV6
	                                            : VIRTIO_NET_HDR_GSO_TCPV4,
	        .hdr_len = transport_offset(options) + sizeof(struct tcphdr),
	        .gso_size = options->gso,
	        .csum_start = transport_offset(options),
	        .csum_offset = offsetof(struct tcphdr, check),
	};

	return put(at, &header, sizeof(header));
}

static struct packet describe(const struct options *options, uint64_t index)
{
	struct packet packet = {options, options->from, options->to,
	                        options->size - transport_offset(options)};

	if (options->random)
		randomise_host(&packet.from, index);
	if (options->sources)
		advance(&packet.from, index % options->sources);
	if (options->destinations)
		advance(&packet.to, index % options->destinations);
	return packet;
}

size_t frame_build(const struct options *options, uint64_t index, uint8_t *buffer)
{
	size_t header =
	        options->protocol == IPPROTO_TCP ? sizeof(struct tcphdr) : sizeof(struct udphdr);

	if (options->size < transport_offset(options) + header)
		return 0;

	struct packet packet = describe(options, index);
	uint8_t *frame = options->gso ? put_virtio(buffer, options) : buffer;
	uint8_t *network = options->tun ? frame : put_link(frame, options);

	if (options->arp)
		put_arp(network, &packet);
	else
		put_ip(network, &packet);
	return frame - buffer + options->size;
}
