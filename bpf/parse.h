/*
 * From a frame to a struct weir_packet. The parser is inlined twice: a quick copy for ordinary
 * frames, which gives up on anything else, and a deep one for all.
 */
#pragma once

#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

#include <bpf/bpf_endian.h>

#include "frame.h"

#define QUICK_VLAN_TAGS 2
#define MOST_VLAN_TAGS 8
#define MOST_EXTENSION_HEADERS 8
#define VLAN_TAG_BYTES 4
#define PPPOE_HEADER_BYTES 6
#define PPP_IPV4 0x21
#define PPP_IPV6 0x57
#define IPV4_MORE_FRAGMENTS 0x2000
#define IPV4_FRAGMENT_OFFSET 0x1fff
#define IPV6_FRAGMENT_OFFSET 0xfff8
#define UDP_HEADER_BYTES 8
#define TCP_SYN 0x02
#define TCP_ACK 0x10
#define ECN_BITS 3
#define ICMPV6_ROUTER_SOLICITATION 133
#define ICMPV6_REDIRECT 137

/* The quick parser's failures mean only that the deep one must look. */
enum parsed {
	PARSED_IP,
	PARSED_OTHER,
	PARSED_MALFORMED
};

struct cursor {
	__u32 offset;
	__u32 end; /* of the IP packet: what follows is padding */
	__be16 ethertype;
	bool later_fragment;
	bool from_link; /* its hop limit shows that no router forwarded it */
};

struct ports_header {
	__be16 port[WEIR_SIDES];
};

struct tcp_start {
	struct ports_header ports;
	__be16 sequence_numbers[4];
	__u8 header_words;
	__u8 flags;
};

struct extension_start {
	__u8 next;
	__u8 length;
	__be16 fragment;
};

WEIR_INLINE bool needs_destination(void)
{
	return is_built_for(WEIR_USES_TO | WEIR_USES_FILTERS);
}

WEIR_INLINE bool needs_traffic_class(void)
{
	return is_built_for(WEIR_USES_DSCP | WEIR_USES_ECN | WEIR_USES_DELAY);
}

WEIR_INLINE bool is_vlan(__be16 ethertype)
{
	return ethertype == bpf_htons(ETH_P_8021Q) || ethertype == bpf_htons(ETH_P_8021AD) ||
	       ethertype == bpf_htons(ETH_P_QINQ1);
}

WEIR_INLINE __u32 tags_in_metadata(const struct frame *frame)
{
	return frame->hook == WEIR_TC ? ((struct __sk_buff *)frame->context)->vlan_present : 0;
}

/* Steps over a header of `size` bytes that ends in an ethertype. */
WEIR_INLINE bool read_ethertype(const struct frame *frame, struct cursor *cursor, __u32 size)
{
	__be16 copy;
	const __be16 *type = frame_peek(frame, cursor->offset + size - 2, &copy, sizeof(copy));

	cursor->offset += size;
	cursor->ethertype = type ? *type : 0;
	return type;
}

WEIR_INLINE void skip_pppoe(const struct frame *frame, struct cursor *cursor)
{
	__u8 protocol[2] = {};
	bool compressed;

	frame_peek(frame, cursor->offset + PPPOE_HEADER_BYTES, protocol, sizeof(protocol));
	compressed = protocol[0] & 1;
	cursor->offset += PPPOE_HEADER_BYTES + (compressed ? 1 : 2);
	if (!compressed)
		protocol[0] = protocol[0] ? 0 : protocol[1];
	if (protocol[0] == PPP_IPV4 || protocol[0] == PPP_IPV6)
		cursor->ethertype = bpf_htons(protocol[0] == PPP_IPV4 ? ETH_P_IP : ETH_P_IPV6);
}

/* False if there are more tags than it reads. */
WEIR_INLINE bool parse_link(const struct frame *frame, struct cursor *cursor)
{
	const __u32 most = frame->deep ? MOST_VLAN_TAGS - tags_in_metadata(frame) : QUICK_VLAN_TAGS;

	if (frame->hook == WEIR_TC && shape.role.raw_ip) {
		cursor->ethertype = ((struct __sk_buff *)frame->context)->protocol;
		return true;
	}
	read_ethertype(frame, cursor, ETH_HLEN);
	if (likely(cursor->ethertype == bpf_htons(ETH_P_IP)))
		return true;
	for (__u32 tags = 0; tags < MOST_VLAN_TAGS && tags < most && is_vlan(cursor->ethertype);
	     tags++)
		read_ethertype(frame, cursor, VLAN_TAG_BYTES);
	if (frame->deep && cursor->ethertype == bpf_htons(ETH_P_PPP_SES))
		skip_pppoe(frame, cursor);
	return !is_vlan(cursor->ethertype);
}

WEIR_INLINE bool parse_ipv4(const struct frame *frame, struct cursor *cursor,
                            struct weir_packet *packet)
{
	struct iphdr copy;
	const struct iphdr *ip = frame_peek(frame, cursor->offset, &copy, sizeof(copy));

	if (unlikely(!ip || (frame->deep ? ip->ihl < 5 : ip->ihl != 5)))
		return false;
	if (!frame->deep &&
	    unlikely(ip->frag_off & bpf_htons(IPV4_MORE_FRAGMENTS | IPV4_FRAGMENT_OFFSET)))
		return false;
	packet->family = WEIR_IPV4;
	packet->address[WEIR_FROM] = (struct weir_address){bpf_be64_to_cpu((__u64)ip->saddr), 0};
	if (needs_destination())
		packet->address[WEIR_TO] =
		        (struct weir_address){bpf_be64_to_cpu((__u64)ip->daddr), 0};
	packet->protocol = ip->protocol;
	if (needs_traffic_class())
		packet->ecn = ip->tos & ECN_BITS;
	/* A GSO packet of over 64 KB has no length here. */
	cursor->end = ip->tot_len ? cursor->offset + bpf_ntohs(ip->tot_len) : frame->length;
	cursor->offset += frame->deep ? ip->ihl * 4 : sizeof(*ip);
	cursor->later_fragment = frame->deep && (ip->frag_off & bpf_htons(IPV4_FRAGMENT_OFFSET));
	/* Linux trims such a fragment to a multiple of 8, and takes the rest from the next one. */
	if (frame->deep && (ip->frag_off & bpf_htons(IPV4_MORE_FRAGMENTS)) &&
	    cursor->end > cursor->offset)
		cursor->end -= (cursor->end - cursor->offset) % 8;
	return true;
}

WEIR_INLINE bool is_extension(__u32 protocol)
{
	return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING ||
	       protocol == IPPROTO_FRAGMENT || protocol == IPPROTO_DSTOPTS;
}

WEIR_INLINE __u32 skip_extensions(const struct frame *frame, struct cursor *cursor, __u32 protocol)
{
	for (int i = 0; i < MOST_EXTENSION_HEADERS && is_extension(protocol); i++) {
		const bool is_fragment = protocol == IPPROTO_FRAGMENT;
		struct extension_start header;

		if (cursor->offset + 8 > cursor->end ||
		    !frame_peek(frame, cursor->offset, &header, sizeof(header)))
			break;
		protocol = header.next;
		cursor->offset += is_fragment ? 8 : 8 + header.length * 8;
		if (is_fragment && (header.fragment & bpf_htons(IPV6_FRAGMENT_OFFSET))) {
			cursor->later_fragment = true;
			break;
		}
	}
	return is_extension(protocol) ? WEIR_PROTOCOL_HIDDEN : protocol;
}

WEIR_INLINE struct weir_address ipv6_address(const struct in6_addr *address)
{
	const __be32 *words = address->in6_u.u6_addr32;

	return (struct weir_address){bpf_be64_to_cpu(words[0] | (__u64)words[1] << 32),
	                             bpf_be64_to_cpu(words[2] | (__u64)words[3] << 32)};
}

WEIR_INLINE bool parse_ipv6(const struct frame *frame, struct cursor *cursor,
                            struct weir_packet *packet)
{
	struct ipv6hdr copy;
	const struct ipv6hdr *ip = frame_peek(frame, cursor->offset, &copy, sizeof(copy));

	if (unlikely(!ip || (!frame->deep && is_extension(ip->nexthdr))))
		return false;
	packet->family = WEIR_IPV6;
	packet->address[WEIR_FROM] = ipv6_address(&ip->saddr);
	if (needs_destination())
		packet->address[WEIR_TO] = ipv6_address(&ip->daddr);
	if (needs_traffic_class())
		packet->ecn = ip->flow_lbl[0] >> 4 & ECN_BITS;
	cursor->offset += sizeof(*ip);
	cursor->end = ip->payload_len ? cursor->offset + bpf_ntohs(ip->payload_len) : frame->length;
	cursor->from_link = ip->hop_limit == 255;
	packet->protocol = frame->deep ? skip_extensions(frame, cursor, ip->nexthdr) : ip->nexthdr;
	return true;
}

WEIR_INLINE const void *peek_transport(const struct frame *frame, const struct cursor *cursor,
                                       void *copy, __u32 size)
{
	return likely(cursor->offset + size <= cursor->end)
	               ? frame_peek(frame, cursor->offset, copy, size)
	               : NULL;
}

WEIR_INLINE void note_ports(struct weir_packet *packet, const struct ports_header *header)
{
	packet->port[WEIR_FROM] = header->port[WEIR_FROM];
	packet->port[WEIR_TO] = header->port[WEIR_TO];
	packet->flags = WEIR_HAS_PORTS;
}

WEIR_INLINE bool is_dhcp(const struct weir_packet *packet, enum weir_family family)
{
	const __u32 first = family == WEIR_IPV4 ? 67 : 546;

	return unlikely(bpf_ntohs(packet->port[WEIR_TO]) - first <= 1) &&
	       bpf_ntohs(packet->port[WEIR_FROM]) - first <= 1 && packet->protocol == IPPROTO_UDP;
}

WEIR_INLINE bool has_plain_ports(__u32 protocol)
{
	return likely(protocol == IPPROTO_UDP) || protocol == IPPROTO_SCTP ||
	       protocol == IPPROTO_DCCP || protocol == IPPROTO_UDPLITE;
}

/* Moves the cursor to the payload of TCP and UDP. False if the packet hides its ports or flags. */
WEIR_INLINE bool parse_transport(const struct frame *frame, struct cursor *cursor,
                                 struct weir_packet *packet, enum weir_family family)
{
	const __u32 protocol = packet->protocol;
	struct tcp_start copy;

	if (has_plain_ports(protocol)) {
		const struct ports_header *header =
		        peek_transport(frame, cursor, &copy, sizeof(*header));

		if (unlikely(!header))
			return false;
		note_ports(packet, header);
		if (is_dhcp(packet, family))
			packet->flags |= WEIR_IS_LINK_CONTROL | WEIR_IS_DHCP;
		cursor->offset += UDP_HEADER_BYTES;
	} else if (protocol == IPPROTO_TCP) {
		const struct tcp_start *tcp = peek_transport(frame, cursor, &copy, sizeof(*tcp));

		if (unlikely(!tcp))
			return false;
		note_ports(packet, &tcp->ports);
		if ((tcp->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN)
			packet->flags |= WEIR_IS_SYN;
		cursor->offset += (tcp->header_words >> 4) * 4;
	} else if (family == WEIR_IPV6 && protocol == IPPROTO_ICMPV6 && cursor->from_link) {
		const __u8 *type = peek_transport(frame, cursor, &copy, sizeof(*type));

		if (!type)
			return frame->deep;
		if (*type >= ICMPV6_ROUTER_SOLICITATION && *type <= ICMPV6_REDIRECT)
			packet->flags |= WEIR_IS_LINK_CONTROL;
	}
	return !frame->deep || protocol != WEIR_PROTOCOL_HIDDEN;
}

/* Linux 6.1 gives no gso_segs for packets from guests, and too short a wire_len on ingress. */
WEIR_INLINE void count_segments(const struct frame *frame, __u32 header_bytes,
                                struct weir_packet *packet)
{
	const struct __sk_buff *skb = frame->context;
	const __u32 segment_bytes = skb->gso_size;
	__u32 segments;

	if (likely(!segment_bytes) || frame->length <= header_bytes)
		return;
	segments = skb->gso_segs;
	if (!segments)
		segments = (frame->length - header_bytes - 1) / segment_bytes + 1;
	packet->packets = segments;
	packet->bytes = frame->length + (segments - 1) * header_bytes;
	/* On egress the kernel also knows the inner headers of a tunnel. */
	if (skb->wire_len > packet->bytes)
		packet->bytes = skb->wire_len;
	packet->bytes += segments * tags_in_metadata(frame) * VLAN_TAG_BYTES;
}

/* XDP has the length of a frame in several buffers only from a helper. */
WEIR_INLINE bool may_have_more_buffers(const struct frame *frame, const struct cursor *cursor)
{
	return frame->hook == WEIR_XDP &&
	       (cursor->end > frame->length ||
	        frame->length > ETH_FRAME_LEN + QUICK_VLAN_TAGS * VLAN_TAG_BYTES);
}

WEIR_INLINE enum parsed parse_ip(const struct frame *frame, struct cursor *cursor,
                                 struct weir_packet *packet, enum weir_family family)
{
	if (needs_traffic_class())
		packet->network_offset = cursor->offset;
	packet->flags = 0;
	if (!(family == WEIR_IPV4 ? parse_ipv4 : parse_ipv6)(frame, cursor, packet))
		return PARSED_MALFORMED;
	if (!frame->deep && unlikely(may_have_more_buffers(frame, cursor)))
		return PARSED_MALFORMED;
	if (likely(!cursor->later_fragment) && !parse_transport(frame, cursor, packet, family)) {
		if (!frame->deep)
			return PARSED_MALFORMED;
		packet->flags |= WEIR_HIDES_PORTS;
	}
	/* Reassembly goes by the first fragment's protocol, so a later one can name any. */
	if (family == WEIR_IPV6 && cursor->later_fragment)
		packet->flags |= WEIR_ONLY_CLAIMS_PROTOCOL;
	if (frame->hook == WEIR_TC)
		count_segments(frame, cursor->offset, packet);
	return PARSED_IP;
}

/* The counts of packets and bytes are set whatever the result. */
WEIR_INLINE enum parsed parse(const struct frame *frame, struct weir_packet *packet)
{
	struct cursor cursor = {};

	packet->packets = 1;
	packet->bytes = frame->length + tags_in_metadata(frame) * VLAN_TAG_BYTES;
	if (!parse_link(frame, &cursor))
		return PARSED_MALFORMED;
	if (likely(cursor.ethertype == bpf_htons(ETH_P_IP)))
		return parse_ip(frame, &cursor, packet, WEIR_IPV4);
	if (cursor.ethertype == bpf_htons(ETH_P_IPV6))
		return parse_ip(frame, &cursor, packet, WEIR_IPV6);
	return PARSED_OTHER;
}
