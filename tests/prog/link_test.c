/* What keeps a link up gets through any policy, but is no way round one. */
#include <netinet/icmp6.h>

#include "rig.h"

#define ALLOWANCE_BURST 200
#define ALLOWANCE_A_SECOND 100

static struct packet discovery(uint8_t type, uint8_t hop_limit)
{
	return PACKET(.from = ip("fe80::1"), .protocol = IPPROTO_ICMPV6, .flags = type,
	              .hop_limit = hop_limit, .length = 86);
}

static struct packet dhcp(const char *from, uint16_t sport, uint16_t dport)
{
	return PACKET(.from = ip(from), .sport = sport, .dport = dport, .length = 342);
}

static void frames_that_are_not_ip_pass(struct rig *rig)
{
	static const uint16_t types[] = {ETH_P_ARP,  ETH_P_LLDP,     ETH_P_PAE,
	                                 ETH_P_SLOW, ETH_P_PPP_DISC, 46};

	rig_load(rig, "block any");
	for (size_t i = 0; i < 2 * ARRAY_SIZE(types); i++) {
		struct packet frame = {};

		packet_ethernet(&frame, 0);
		if (i % 2)
			packet_vlan(&frame, ETH_P_8021Q, 7);
		put16(frame.bytes + frame.type_at, types[i / 2]);
		frame.length = 60;
		assert_int_equal(rig_send(rig, &frame, ALLOWANCE_BURST + 1), ALLOWANCE_BURST + 1);
	}

	struct packet link_control = {};

	packet_ethernet(&link_control, 0);
	packet_pppoe(&link_control);
	put16(link_control.bytes + link_control.type_at, 0xc021);
	link_control.length = 60;
	assert_true(rig_passes(rig, &link_control));
}

static void only_discovery_and_dhcp_have_an_allowance(struct rig *rig)
{
	const struct packet allowed[] = {
	        discovery(ND_ROUTER_SOLICIT, 255),   discovery(ND_ROUTER_ADVERT, 255),
	        discovery(ND_NEIGHBOR_SOLICIT, 255), discovery(ND_NEIGHBOR_ADVERT, 255),
	        discovery(ND_REDIRECT, 255),         dhcp("0.0.0.0", 68, 67),
	        dhcp("192.0.2.1", 67, 68),           dhcp("192.0.2.1", 67, 67),
	        dhcp("fe80::1", 546, 547),           dhcp("fe80::1", 547, 546),
	};
	const struct packet lookalikes[] = {
	        discovery(ND_NEIGHBOR_SOLICIT, 254),
	        discovery(ND_ROUTER_SOLICIT - 1, 255),
	        discovery(ND_REDIRECT + 1, 255),
	        dhcp("192.0.2.1", 67, 53),
	        dhcp("192.0.2.1", 40000, 67),
	        dhcp("192.0.2.1", 66, 69),
	        dhcp("fe80::1", 547, 53),
	        PACKET(.protocol = IPPROTO_TCP, .sport = 68, .dport = 67),
	        PACKET(.protocol = IPPROTO_ICMPV6, .flags = ND_REDIRECT, .hop_limit = 255),
	};

	rig_load(rig, "block any");
	for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
		assert_true(rig_passes(rig, &allowed[i]));
	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++)
		assert_false(rig_passes(rig, &lookalikes[i]));
}

static void past_its_allowance_the_rules_apply(struct rig *rig)
{
	const struct packet kinds[] = {discovery(ND_NEIGHBOR_SOLICIT, 255),
	                               dhcp("0.0.0.0", 68, 67)};

	rig_load(rig, "limit any 1/day burst 7");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		assert_int_equal(rig_storm(rig, &kinds[i], 1000, 1), ALLOWANCE_BURST + 7);
	rig_wait(rig, SECOND);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		assert_int_equal(rig_send(rig, &kinds[i], 300), ALLOWANCE_A_SECOND);
}

static void a_source_that_is_being_dropped_keeps_its_allowance(struct rig *rig)
{
	const struct packet floods[] = {PACKET(.from = ip("fe80::1")),
	                                PACKET(.from = ip("192.0.2.1"))};
	const struct packet needs[] = {discovery(ND_NEIGHBOR_ADVERT, 255),
	                               dhcp("192.0.2.1", 67, 68)};

	rig_load(rig, "limit any 1/day burst 1");
	for (size_t i = 0; i < ARRAY_SIZE(floods); i++) {
		assert_int_equal(rig_send(rig, &floods[i], 200), 1);
		assert_true(rig_passes(rig, &needs[i]));
		assert_false(rig_passes(rig, &floods[i]));
	}
}

/* With a rule for tc, both stages see the packet, but it is still only one. */
static void the_allowance_is_spent_once_and_precedes_marking(struct rig *rig)
{
	struct packet packet = discovery(ND_NEIGHBOR_SOLICIT, 255);

	rig_load(rig, "block any icmp\n"
	              "limit any 1/day burst 1 mark 1");
	for (int i = 0; i < ALLOWANCE_BURST; i++) {
		struct outcome outcome = rig_run(rig, &packet, NULL);

		assert_false(outcome.dropped);
		assert_int_equal(outcome.mark, 0);
	}
	assert_false(rig_passes(rig, &packet));
}

static void packets_that_no_rule_covers_leave_the_allowance_alone(struct rig *rig)
{
	const struct packet uncovered = PACKET(.from = ip("10.0.0.4"), .sport = 68, .dport = 67);
	const struct packet limited = PACKET(.from = ip("10.0.0.3"), .sport = 68, .dport = 67);

	rig_load(rig,
	         "limit 10.0.0.3 1/min burst 5\nlimit any tcp 1/min\nlimit 10.0.0.4 icmp 1/min");
	assert_int_equal(rig_send(rig, &uncovered, 300), 300);
	assert_int_equal(rig_send(rig, &limited, 300), 200 + 5);
}

RIG_TESTS(RIG_TEST(packets_that_no_rule_covers_leave_the_allowance_alone, EVERYWHERE),
          RIG_TEST(frames_that_are_not_ip_pass, EVERYWHERE),
          RIG_TEST(only_discovery_and_dhcp_have_an_allowance, EVERYWHERE),
          RIG_TEST(past_its_allowance_the_rules_apply, EVERYWHERE),
          RIG_TEST(a_source_that_is_being_dropped_keeps_its_allowance, EVERYWHERE),
          RIG_TEST(the_allowance_is_spent_once_and_precedes_marking, WITH_TC));
