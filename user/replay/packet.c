#include "replay/packet.h"

#include <net/if_arp.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <pcap/sll.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#define VLAN_TAG_LENGTH 4
#define PPPOE_LENGTH 8
#define PPP_IPV4 0x21
#define PPP_IPV6 0x57
#define PORTS_LENGTH 4
#define TCP_OFFSET_BYTE 12
#define TCP_FLAGS_END 14

bool link_records_direction(int link_type)
{
	return link_type == DLT_LINUX_SLL || link_type == DLT_LINUX_SLL2;
}

int packet_check_link(const struct capture *capture, struct error *error)
{
	const int type = capture->link_type;

	if (type == DLT_EN10MB || type == DLT_RAW || type == DLT_IPV4 || type == DLT_IPV6 ||
	    link_records_direction(type))
		return 0;
	return bad_input(
	        error,
	        "%s: its link type is %s; capture on an Ethernet or raw IP device, or with "
	        "\"tcpdump -i any\"",
	        capture->name, pcap_datalink_val_to_description_or_dlt(type));
}

/* A big-endian number in the payload; what was not captured reads as zero. */
static uint32_t read_number(const struct packet *packet, size_t offset, size_t size)
{
	uint32_t number = 0;

	for (size_t at = offset; at < offset + size; at++)
		number = number << 8 | (at < packet->captured ? packet->payload[at] : 0);
	return number;
}

#define READ_FIELD(packet, start, type, field)                                                     \
	read_number(packet, (start) + offsetof(type, field), sizeof(((type *)NULL)->field))

static void skip_link_header(struct packet *packet, uint32_t length)
{
	packet->payload += MIN(length, packet->captured);
	packet->captured -= MIN(length, packet->captured);
	packet->length -= MIN(length, packet->length);
}

static void decode_ethernet(struct packet *packet)
{
	packet->macs = packet->captured >= ETH_HLEN ? packet->payload : NULL;
	packet->ethertype = READ_FIELD(packet, 0, struct ethhdr, h_proto);
	packet->link_length = ETH_HLEN;
	skip_link_header(packet, ETH_HLEN);
}

static void decode_cooked(struct packet *packet, uint32_t packet_type, uint32_t hardware)
{
	packet->has_direction = true;
	packet->direction = packet_type == LINUX_SLL_OUTGOING ? WEIR_OUT : WEIR_IN;
	if (hardware == ARPHRD_ETHER || hardware == ARPHRD_LOOPBACK)
		packet->link_length = ETH_HLEN;
}

static void decode_link(int link_type, struct packet *packet)
{
	switch (link_type) {
	case DLT_EN10MB:
		decode_ethernet(packet);
		break;
	case DLT_LINUX_SLL:
		decode_cooked(packet, READ_FIELD(packet, 0, struct sll_header, sll_pkttype),
		              READ_FIELD(packet, 0, struct sll_header, sll_hatype));
		packet->ethertype = READ_FIELD(packet, 0, struct sll_header, sll_protocol);
		skip_link_header(packet, SLL_HDR_LEN);
		break;
	case DLT_LINUX_SLL2:
		decode_cooked(packet, READ_FIELD(packet, 0, struct sll2_header, sll2_pkttype),
		              READ_FIELD(packet, 0, struct sll2_header, sll2_hatype));
		packet->ethertype = READ_FIELD(packet, 0, struct sll2_header, sll2_protocol);
		packet->ifindex = READ_FIELD(packet, 0, struct sll2_header, sll2_if_index);
		skip_link_header(packet, SLL2_HDR_LEN);
		break;
	default:
		packet->ethertype = read_number(packet, 0, 1) >> 4 == 6 ? ETH_P_IPV6 : ETH_P_IP;
	}
}

/* Sets ip_offset, and returns the ethertype of what lies there. */
static uint16_t skip_tags(struct packet *packet)
{
	uint16_t type = packet->ethertype;

	while (type == ETH_P_8021Q || type == ETH_P_8021AD) {
		packet->ip_offset += VLAN_TAG_LENGTH;
		type = read_number(packet, packet->ip_offset - 2, 2);
	}
	if (type != ETH_P_PPP_SES)
		return type;
	packet->ip_offset += PPPOE_LENGTH;
	type = read_number(packet, packet->ip_offset - 2, 2);
	if (type == PPP_IPV6)
		return ETH_P_IPV6;
	return type == PPP_IPV4 ? ETH_P_IP : 0;
}

static bool was_cut_before(const struct packet *packet, uint32_t end)
{
	return packet->captured < MIN(end, packet->length);
}

/* In both families the destination follows the source. */
static void read_addresses(struct packet *packet, enum weir_family family, uint32_t offset)
{
	const uint32_t size = family_bits(family) / 8;

	packet->is_ip = offset + 2 * size <= packet->captured;
	for (int side = 0; packet->is_ip && side < WEIR_SIDES; side++, offset += size) {
		packet->address[side].family = family;
		packet->address[side].length = family_bits(family);
		memcpy(packet->address[side].address, packet->payload + offset, size);
	}
}

static void decode_transport(struct packet *packet, uint32_t protocol, uint32_t offset)
{
	if (protocol != IPPROTO_TCP) {
		packet->is_cut = was_cut_before(packet, offset + PORTS_LENGTH);
		return;
	}
	const uint32_t length = (read_number(packet, offset + TCP_OFFSET_BYTE, 1) >> 4) * 4;

	packet->tcp_header = offset + MAX(length, sizeof(struct tcphdr));
	packet->is_cut = was_cut_before(packet, offset + TCP_FLAGS_END);
}

static void decode_ip(struct packet *packet)
{
	const uint16_t type = skip_tags(packet);
	const uint32_t start = packet->ip_offset;

	if (type == ETH_P_IP) {
		read_addresses(packet, WEIR_IPV4, start + offsetof(struct iphdr, saddr));
		decode_transport(packet, READ_FIELD(packet, start, struct iphdr, protocol),
		                 start + (read_number(packet, start, 1) & 0xf) * 4);
	} else if (type == ETH_P_IPV6) {
		read_addresses(packet, WEIR_IPV6, start + offsetof(struct ip6_hdr, ip6_src));
		decode_transport(packet, READ_FIELD(packet, start, struct ip6_hdr, ip6_nxt),
		                 start + sizeof(struct ip6_hdr));
	}
}

void packet_decode(int link_type, const struct record *record, struct packet *packet)
{
	const struct pcap_pkthdr *header = record->header;

	*packet = (struct packet){
	        /* A pcap file's seconds are unsigned, and tv_usec holds nanoseconds here. */
	        .time_ns = (uint32_t)header->ts.tv_sec * NS_PER_S + (uint32_t)header->ts.tv_usec,
	        .payload = record->data,
	        .captured = header->caplen,
	        .length = MAX(header->len, header->caplen),
	};
	decode_link(link_type, packet);
	decode_ip(packet);
}

uint32_t packet_frame(const struct packet *packet, uint8_t frame[WEIR_FEED_FRAME_BYTES])
{
	const uint32_t length = MIN(packet->length, WEIR_FEED_FRAME_BYTES - ETH_HLEN);
	const uint32_t captured = MIN(packet->captured, length);
	const struct ethhdr header = {.h_proto = htons(packet->ethertype)};

	memcpy(frame, &header, ETH_HLEN);
	memcpy(frame + ETH_HLEN, packet->payload, captured);
	memset(frame + ETH_HLEN + captured, 0, length - captured);
	return ETH_HLEN + length;
}

/* No interface hands over more at once, so a longer packet is a damaged record. */
#define GSO_MAX_LENGTH (512 * 1024)

struct segments packet_segments(const struct packet *packet, uint32_t mtu)
{
	const uint32_t full = packet->ip_offset + mtu;
	const uint32_t link = packet->link_length;

	if (!packet->tcp_header || packet->length <= full || packet->length > GSO_MAX_LENGTH)
		return (struct segments){1, link + packet->length, link + packet->length};

	const uint32_t data = packet->length - packet->tcp_header;
	const uint32_t each = full - packet->tcp_header;
	const uint32_t count = howmany(data, each);

	return (struct segments){count, link + full, link + packet->length - (count - 1) * each};
}
