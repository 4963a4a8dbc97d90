/* However a packet is wrapped, cut up or merged, it is charged to its own source. */
#include <netinet/ip.h>

#include <errno.h>

#include "framings.h"
#include "rig.h"

static struct prefix source_in(enum weir_family family)
{
	return ip(family == WEIR_IPV4 ? "8.0.0.7" : "2001:db8:86dd::7");
}

static void every_framing_reaches_the_same_bucket(struct rig *rig)
{
	rig_load(rig, "limit any tcp syn dport 22 1/day burst %zu", framing_count);
	for (int family = 0; family < WEIR_FAMILIES; family++) {
		struct flow syn = {.from = source_in(family),
		                   .protocol = IPPROTO_TCP,
		                   .dport = 22,
		                   .flags = TH_SYN};
		struct flow other = syn;

		other.dport = 23;
		for (size_t i = 0; i < 2 * framing_count; i++) {
			bool drained = i >= framing_count;
			const struct framing *framing = &framings[drained ? i - framing_count : i];
			struct packet limited = packet_framed(framing, syn);
			struct packet free = packet_framed(framing, other);

			if (rig_passes(rig, &limited) == drained || !rig_passes(rig, &free))
				fail_msg("%s was misread in family %d", framing->name, family);
		}
	}
	assert_int_equal(rig_interface(rig).table_used, 2);
}

static void hosts_of_one_ipv6_network_are_one_source(struct rig *rig)
{
	static const char *const hosts[] = {"2001:db8::1", "2001:db8::ffff:ffff:ffff:ffff",
	                                    "2001:db8:0:1::1", "2001:db9::1", "32.1.13.184"};

	rig_load(rig, "limit any 1/day burst 1");
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		struct packet packet = PACKET(.from = ip(hosts[i]));

		assert_int_equal(rig_passes(rig, &packet), i != 1);
	}
}

static void a_jumbo_frame_is_charged_in_full(struct rig *rig)
{
	rig_load(rig, "limit any udp dport 9 8bit burst 20000b");
	for (int family = 0; family < WEIR_FAMILIES; family++) {
		struct packet jumbo = PACKET(.from = source_in(family), .length = 9000);

		assert_int_equal(rig_send(rig, &jumbo, 3), 2);
	}
}

static void headers_outside_the_linear_area_are_read(struct rig *rig)
{
	struct packet probe = PACKET(.length = 200);
	struct outcome outcome;

	rig_load(rig, "block any tcp syn dport 22");
	probe.linear = 100;
	if (loaded_run(rig->loaded, &probe, &outcome, NULL) == -EINVAL) {
		print_message("this kernel's test run makes only linear packets\n");
		skip();
	}
	rig_count(rig, &probe, 1, 1);
	for (size_t i = 0; i < framing_count * 4; i++) {
		struct packet packet =
		        packet_framed(&framings[i / 4], (struct flow){.from = source_in(i % 2),
		                                                      .protocol = IPPROTO_TCP,
		                                                      .dport = 22 + i / 2 % 2,
		                                                      .flags = TH_SYN});

		/* The kernel itself wants an untagged frame's IP header in the linear area. */
		packet.linear = ETH_HLEN + (packet.ip_at > ETH_HLEN ? 0 : 20 << packet.family);
		assert_int_equal(rig_passes(rig, &packet), i / 2 % 2);
	}
}

/* A test run takes bytes 12 and 13 for the protocol; source_in() puts the right ones there. */
static void a_device_without_a_link_header_is_read(struct rig *rig)
{
	rig->options.raw_ip = true;
	rig_load(rig, "limit any udp dport 53 8bit burst 300b");
	for (int i = 0; i < 4; i++) {
		struct flow flow = {.from = source_in(i % 2), .dport = 53 + i / 2};
		struct packet packet = {};

		packet_ip(&packet, &flow);
		packet_transport(&packet, &flow);
		packet_finish(&packet, 100);
		assert_int_equal(rig_send(rig, &packet, 5), flow.dport == 53 ? 3 : 5);
	}
}

static void too_many_tags_are_dropped_and_counted(struct rig *rig)
{
	rig_load(rig, "limit 10.0.0.1 1pps");
	for (uint8_t extra = 1; extra <= 20; extra++) {
		struct packet packet = packet_framed(
		        &(struct framing){.tags = MOST_VLAN_TAGS + extra}, (struct flow){});

		assert_false(rig_passes(rig, &packet));
		assert_int_equal(rig_interface(rig).malformed_packets, extra);
	}
}

/* A fragment of `size` bytes that look like a SYN for port 22. */
static struct packet fragment(enum weir_family family, uint16_t offset, uint32_t size)
{
	struct flow flow = {
	        .from = source_in(family), .protocol = IPPROTO_TCP, .dport = 22, .flags = TH_SYN};
	struct packet packet = {};

	packet_ethernet(&packet, 0);
	packet_ip(&packet, &flow);
	packet_fragment(&packet, offset, true);

	uint32_t start = packet.length;

	packet_transport(&packet, &flow);
	packet_finish(&packet, start + size);
	/* What lies past the IP length is padding, however much it looks like a header. */
	packet.length = start + 40;
	return packet;
}

static void later_fragments_match_only_address_rules(struct rig *rig)
{
	rig_load(rig, "block any tcp dport 22\n"
	              "block any tcp syn\n"
	              "allow any tcp sport 40000\n"
	              "limit any 1/day burst 3");
	for (int family = 0; family < WEIR_FAMILIES; family++) {
		struct packet near = fragment(family, 8, 24);
		struct packet far = fragment(family, 1480, 24);

		assert_int_equal(rig_send(rig, &far, 2), 2);
		assert_int_equal(rig_send(rig, &near, 2), 1);
	}
	assert_packets(rig_rule(rig, 3).tally, WEIR_DROPPED, 2);
}

static struct packet endless_chain(void)
{
	struct flow flow = {.from = source_in(WEIR_IPV6), .protocol = IPPROTO_TCP, .dport = 22};
	struct packet packet = {};

	packet_ethernet(&packet, 0);
	packet_ip(&packet, &flow);
	for (int i = 0; i < 150; i++)
		packet_extension(&packet, IPPROTO_DSTOPTS, 8);
	packet_transport(&packet, &flow);
	packet_finish(&packet, 0);
	return packet;
}

static void hidden_ports_match_every_limit_and_block_and_no_allow(struct rig *rig)
{
	const struct packet hiding[] = {fragment(WEIR_IPV4, 0, 2), fragment(WEIR_IPV6, 0, 0),
	                                endless_chain()};

	rig_load(rig, "allow any tcp dport 0-65535\n"
	              "allow any tcp dport 22\n"
	              "block any tcp dport 443");
	for (size_t i = 0; i < ARRAY_SIZE(hiding); i++)
		assert_int_equal(rig_send(rig, &hiding[i], 3), 0);

	rig_load(rig, "limit any tcp sport 1 1/day burst 2");
	assert_int_equal(rig_send(rig, &hiding[0], 3), 2);
	assert_int_equal(rig_send(rig, &hiding[1], 1), 1);
	assert_int_equal(rig_send(rig, &hiding[2], 3), 1);
}

static void hidden_flags_match_a_syn_rule(struct rig *rig)
{
	rig_load(rig, "allow any tcp syn dport 22\n"
	              "block any tcp syn");
	for (int family = 0; family < WEIR_FAMILIES; family++) {
		struct packet tiny = fragment(family, 0, 8);
		struct packet whole = fragment(family, 0, 24);

		assert_false(rig_passes(rig, &tiny));
		assert_true(rig_passes(rig, &whole));
	}
}

/* Thirty segments, of which the last is short. */
static struct packet merged(const struct framing *framing, struct flow flow, uint32_t gso_segs)
{
	struct packet packet = packet_framed(framing, flow);

	packet_finish(&packet, packet.payload_at + 29 * 40 + 7);
	packet.gso_size = 40;
	packet.gso_segs = gso_segs;
	return packet;
}

static void a_gso_packet_counts_as_its_segments(struct rig *rig)
{
	rig_load(rig, "limit any 1/day burst 70");
	for (uint32_t i = 0; i < framing_count * 8; i++) {
		struct flow flow = {.from = nth_source(source_in(i % 2), i),
		                    .protocol = i / 2 % 2 ? IPPROTO_TCP : IPPROTO_UDP};
		struct packet packet = merged(&framings[i / 8], flow, i / 4 % 2 ? 30 : 0);

		assert_int_equal(rig_send(rig, &packet, 3), 2);

		struct weir_tally tally = rig_source(rig, 0, flow.from).tally;

		assert_packets(tally, WEIR_PASSED, 60);
		assert_int_equal(tally.of[WEIR_PASSED].bytes, 2 * wire_count(&packet).bytes);
	}
}

static void a_gso_packet_passes_a_smaller_burst_and_pays_for_all_of_it(struct rig *rig)
{
	struct packet packet = PACKET(.protocol = IPPROTO_TCP, .length = 54 + 2400);

	/* 1,200 segments of 56 bytes: 67,200 bytes. */
	packet.gso_size = 2;
	rig_load(rig, "limit any 800kbit burst 10kb");
	assert_int_equal(rig_send(rig, &packet, 2), 1);
	rig_wait(rig, 671 * MS);
	assert_false(rig_passes(rig, &packet));
	rig_wait(rig, 1 * MS);
	assert_true(rig_passes(rig, &packet));
}

/* A guest chooses its own segment size. */
static void the_largest_debt_is_not_forgotten(struct rig *rig)
{
	const struct framing long_headers = {.extension_count = 1, .extension_size = 2048};
	struct packet packet =
	        packet_framed(&long_headers, (struct flow){.from = source_in(WEIR_IPV6),
	                                                   .protocol = IPPROTO_TCP,
	                                                   .length = 3000});

	packet.gso_size = 1;
	packet.gso_segs = UINT16_MAX;
	rig_load(rig, "limit any 10mbit");
	assert_int_equal(rig_send(rig, &packet, 3), 1);
}

/* The receiver keeps 8 of these 14 bytes, and takes the flags from the next fragment. */
static void flags_that_reassembly_discards_are_hidden(struct rig *rig)
{
	struct packet packet = PACKET(.protocol = IPPROTO_TCP, .dport = 22, .flags = TH_ACK);

	rig_load(rig, "block any tcp syn dport 22");
	put16(packet.bytes + packet.ip_at + 6, IP_MF);
	packet_finish(&packet, packet.ip_at + 20 + 16);
	assert_true(rig_passes(rig, &packet));
	packet_finish(&packet, packet.ip_at + 20 + 14);
	assert_false(rig_passes(rig, &packet));
}

static void a_later_ipv6_fragment_gains_nothing_by_its_protocol(struct rig *rig)
{
	const struct flow flow = {.from = ip("2001:db8::1"), .protocol = IPPROTO_ICMPV6};
	struct packet packet = {};

	packet_ethernet(&packet, ETH_P_IPV6);
	packet_ip(&packet, &flow);
	packet_fragment(&packet, 8, true);
	packet_finish(&packet, 1262);
	rig_load(rig, "allow any icmp\nlimit any 1/day burst 5");
	assert_int_equal(rig_send(rig, &packet, 100), 5);
}

RIG_TESTS(RIG_TEST(flags_that_reassembly_discards_are_hidden, EVERYWHERE),
          RIG_TEST(a_later_ipv6_fragment_gains_nothing_by_its_protocol, EVERYWHERE),
          RIG_TEST(every_framing_reaches_the_same_bucket, EVERYWHERE),
          RIG_TEST(hosts_of_one_ipv6_network_are_one_source, EVERYWHERE),
          /* A test run of a tc program takes no frame longer than a page. */
          RIG_TEST(a_jumbo_frame_is_charged_in_full, XDP_ALONE),
          RIG_TEST(headers_outside_the_linear_area_are_read, TC_ALONE),
          RIG_TEST(a_device_without_a_link_header_is_read, TC_ALONE),
          RIG_TEST(too_many_tags_are_dropped_and_counted, EVERYWHERE),
          RIG_TEST(later_fragments_match_only_address_rules, EVERYWHERE),
          RIG_TEST(hidden_ports_match_every_limit_and_block_and_no_allow, EVERYWHERE),
          RIG_TEST(hidden_flags_match_a_syn_rule, EVERYWHERE),
          RIG_TEST(a_gso_packet_counts_as_its_segments, TC_ALONE),
          RIG_TEST(a_gso_packet_passes_a_smaller_burst_and_pays_for_all_of_it, TC_ALONE),
          RIG_TEST(the_largest_debt_is_not_forgotten, TC_ALONE));
