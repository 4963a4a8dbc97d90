/* What is done to a packet that is not dropped. */
#pragma once

#include "parse.h"

WEIR_INLINE __u8 new_traffic_class(__u8 old, const struct weir_outcome *outcome)
{
	const __u8 dscp = outcome->effects & WEIR_SETS_DSCP ? outcome->dscp << 2 : old & ~ECN_BITS;

	return dscp | (outcome->effects & WEIR_SETS_CE ? ECN_BITS : old & ECN_BITS);
}

WEIR_INLINE void rewrite_ipv4(void *context, enum weir_hook hook, __u32 offset,
                              const struct weir_outcome *outcome)
{
	__be16 words[6]; /* up to the checksum */
	__u16 old;
	__u16 new;
	__u32 sum;

	if (!frame_load(context, hook, offset, words, sizeof(words)))
		return;
	old = bpf_ntohs(words[0]);
	new = (old & 0xff00) | new_traffic_class(old, outcome);
	if (new == old)
		return;
	sum = (__u16)~bpf_ntohs(words[5]) + (__u16)~old + new;
	sum = (sum & 0xffff) + (sum >> 16);
	words[0] = bpf_htons(new);
	words[5] = bpf_htons(~(sum + (sum >> 16)));
	/* The header still sums to zero, so a checksum that the device gave stays right. */
	frame_store(context, hook, offset, words, sizeof(words), 0);
}

WEIR_INLINE void rewrite_ipv6(void *context, enum weir_hook hook, __u32 offset,
                              const struct weir_outcome *outcome)
{
	__be16 word;
	__u16 old;

	if (!frame_load(context, hook, offset, &word, sizeof(word)))
		return;
	old = bpf_ntohs(word);
	word = bpf_htons((old & 0xf00f) | new_traffic_class(old >> 4, outcome) << 4);
	if (word != bpf_htons(old))
		frame_store(context, hook, offset, &word, sizeof(word), BPF_F_RECOMPUTE_CSUM);
}

WEIR_INLINE void rewrite_traffic_class(void *context, enum weir_hook hook,
                                       const struct weir_packet *packet,
                                       const struct weir_outcome *outcome)
{
	if (packet->family == WEIR_IPV4)
		rewrite_ipv4(context, hook, packet->network_offset, outcome);
	else
		rewrite_ipv6(context, hook, packet->network_offset, outcome);
}

/*
 * The kernel takes a departure time only for plain IP, and PPPoE or a second VLAN tag hides that.
 * Egress can do without its consent. On ingress such a packet goes on at once, still held to its
 * rate by the bound on the delay.
 */
WEIR_INLINE void set_departure(struct __sk_buff *skb, __u64 departure)
{
	const bool leaving = shape.role.direction == WEIR_OUT;

	if (leaving && skb->tstamp_type == BPF_SKB_TSTAMP_DELIVERY_MONO && skb->tstamp > departure)
		return;
	if (bpf_skb_set_tstamp(skb, departure, BPF_SKB_TSTAMP_DELIVERY_MONO) == 0) {
		if (!leaving)
			skb->cb[WEIR_DIVERT_CB] = WEIR_DIVERT_MAGIC;
	} else if (leaving) {
		skb->tstamp = departure;
	}
}

WEIR_INLINE void set_metadata(struct __sk_buff *skb, const struct weir_cpu *cpu,
                              const struct weir_outcome *outcome)
{
	if (uses(WEIR_USES_MARK) && outcome->mark_mask)
		skb->mark = (skb->mark & ~outcome->mark_mask) | outcome->mark;
	if (uses(WEIR_USES_DELAY) && outcome->verdict == WEIR_DELAYED)
		set_departure(skb, cpu->now + cpu->walk.wait_ns);
}
