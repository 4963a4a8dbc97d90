/*
 * Cut, mutated and random frames against dissect.c. Each frame goes through a few policies, whose
 * verdicts together show what the program read in it.
 */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "dissect.h"
#include "framings.h"
#include "rig.h"

static const char *const sources[] = {"192.0.2.7", "2001:db8::7"};
static const char *const destinations[] = {"198.51.100.9", "2001:db8:9::9"};

static bool is_one_of(const struct prefix *address, const char *const texts[WEIR_FAMILIES])
{
	struct prefix known = ip(texts[address->family]);

	return memcmp(address, &known, sizeof(known)) == 0;
}

static bool may_be(const struct dissection *frame, uint8_t protocol)
{
	return frame->hides_protocol || frame->protocol == protocol;
}

static bool may_have_port(const struct dissection *frame, enum weir_side side, uint16_t port)
{
	return frame->hides_ports || (frame->has_ports && frame->port[side] == port);
}

static bool blocks_by_address(const struct dissection *frame)
{
	return is_one_of(&frame->address[WEIR_FROM], sources) &&
	       !is_one_of(&frame->address[WEIR_TO], destinations);
}

static bool blocks_by_port(const struct dissection *frame)
{
	return (may_be(frame, IPPROTO_UDP) && may_have_port(frame, WEIR_TO, 53)) ||
	       (may_be(frame, IPPROTO_TCP) && (frame->hides_ports || frame->is_syn));
}

static bool blocks_all_but_some(const struct dissection *frame)
{
	uint8_t icmp =
	        frame->address[WEIR_FROM].family == WEIR_IPV4 ? IPPROTO_ICMP : IPPROTO_ICMPV6;

	return !(frame->has_ports && frame->port[WEIR_FROM] == 1234) &&
	       (frame->protocol != icmp || frame->only_claims_protocol);
}

static const struct {
	const char *policy;
	bool (*blocks)(const struct dissection *frame);
} questions[] = {
        {"block 192.0.2.7,2001:db8::7\nallow to 198.51.100.9,2001:db8:9::9", blocks_by_address},
        {"block any udp dport 53\nblock any tcp syn", blocks_by_port},
        {"block any\nallow any sport 1234\nallow any icmp", blocks_all_but_some},
};

struct panel {
	struct rig rigs[ARRAY_SIZE(questions)];
	uint64_t malformed;
};

static void panel_close(struct panel *panel)
{
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++)
		loaded_close(&panel->rigs[i].loaded);
}

static void panel_open(struct panel *panel, const struct rig *rig)
{
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		panel->rigs[i] = *rig;
		rig_load(&panel->rigs[i], "%s", questions[i].policy);
	}
}

static void panel_check_counters(struct panel *panel)
{
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		assert_int_equal(rig_interface(&panel->rigs[i]).malformed_packets,
		                 panel->malformed);
		rig_unload(&panel->rigs[i]);
	}
}

static void report(const struct packet *packet, const char *policy, bool dropped)
{
	for (uint32_t i = 0; i < packet->length && i < 200; i++)
		print_error("%02x%s", packet->bytes[i], i % 2 ? " " : "");
	fail_msg("\nthese %u bytes were %s by\n%s", packet->length, dropped ? "dropped" : "passed",
	         policy);
}

static void ask(struct panel *panel, const struct packet *packet)
{
	struct dissection frame = dissect(packet);

	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		struct rig *rig = &panel->rigs[i];
		bool blocked = frame.kind == FRAME_IP && !frame.keeps_link_up &&
		               questions[i].blocks(&frame);
		struct outcome outcome;

		if (frame.keeps_link_up)
			rig_wait(rig, SECOND);

		int failure = loaded_run(rig->loaded, packet, &outcome, NULL);

		/* Newer kernels run no tc program on a frame whose IP header is cut short. */
		if (failure == -EINVAL && frame.kind == FRAME_MALFORMED && rig->loaded->xdp_fd < 0)
			return;
		assert_int_equal(failure, 0);
		if (outcome.dropped != (blocked || frame.kind == FRAME_MALFORMED))
			report(packet, questions[i].policy, outcome.dropped);
		rig_count(rig, packet, 1, !outcome.dropped);
	}
	panel->malformed += frame.kind == FRAME_MALFORMED;
}

static void every_truncation_of_every_framing(struct rig *rig)
{
	SCOPED(panel_close) struct panel panel = {};

	panel_open(&panel, rig);
	for (size_t i = 0; i < 4 * framing_count; i++) {
		struct flow flow = {.from = ip(sources[i % 2]),
		                    .sport = 1234,
		                    .dport = 54,
		                    .flags = TH_ACK,
		                    .protocol = i / 2 % 2 ? IPPROTO_TCP : IPPROTO_UDP};
		struct packet packet = packet_framed(&framings[i / 4], flow);

		for (; packet.length >= ETH_HLEN; packet.length--)
			ask(&panel, &packet);
	}
	panel_check_counters(&panel);
}

static struct framing random_framing(uint64_t *seed)
{
	static const uint8_t extensions[] = {IPPROTO_HOPOPTS, IPPROTO_ROUTING, IPPROTO_DSTOPTS,
	                                     IPPROTO_FRAGMENT};
	struct framing framing = {
	        .tags = one_in(seed, 2) ? 0 : random_magnitude(seed, MOST_VLAN_TAGS + 2),
	        .service_tag = one_in(seed, 2),
	        .pppoe = one_in(seed, 5),
	        .first_fragment = one_in(seed, 4),
	        .options = one_in(seed, 2) ? 0 : 4 * random_below(seed, 11),
	        .extension_count = one_in(seed, 2) ? 0 : random_magnitude(seed, 8),
	        .extension_size = one_in(seed, 2) ? 8 : 16,
	};

	for (int i = 0; i < framing.extension_count; i++)
		framing.extensions[i] = RANDOM_OF(seed, extensions);
	return framing;
}

static struct flow random_flow(uint64_t *seed)
{
	static const uint8_t protocols[] = {IPPROTO_TCP, IPPROTO_TCP,    IPPROTO_UDP,
	                                    IPPROTO_UDP, IPPROTO_ICMPV6, IPPROTO_ICMP,
	                                    IPPROTO_ESP, IPPROTO_SCTP};
	static const uint16_t ports[] = {53, 53, 1234, 1234, 67, 68, 546, 547, 53 << 8};
	static const uint8_t flags[] = {TH_SYN, TH_SYN | TH_ACK, TH_ACK, TH_SYN | TH_FIN, 133, 137};
	int family = one_in(seed, 2);

	return (struct flow){
	        .from = ip(sources[family]),
	        .to = one_in(seed, 4) ? ip(destinations[family]) : (struct prefix){},
	        .protocol = RANDOM_OF(seed, protocols),
	        .sport = RANDOM_OF(seed, ports),
	        .dport = RANDOM_OF(seed, ports),
	        .flags = RANDOM_OF(seed, flags),
	        .hop_limit = one_in(seed, 2) ? 255 : 64,
	};
}

static void mutate(uint64_t *seed, struct packet *packet)
{
	static const uint8_t telling[] = {0,  1,    4,    5,    6,    8,    17,   43,   44,   58,
	                                  60, 0x21, 0x45, 0x57, 0x81, 0x86, 0x88, 0x91, 0xdd, 0xff};
	uint32_t place = random_between(seed, ETH_HLEN - 2, packet->length - 1);
	uint8_t *at = packet->bytes + place;

	switch (random_below(seed, 8)) {
	case 0:
		packet->length = random_between(seed, ETH_HLEN, packet->length);
		break;
	case 1:
		packet->length += packet->length < 1000 ? random_magnitude(seed, 2000) : 0;
		break;
	case 2:
		memmove(at, at + 1, packet->length - place);
		break;
	case 3:
		for (; at < packet->bytes + packet->length; at++)
			*at = random_next(seed);
		break;
	case 4:
		*at ^= 1 << random_below(seed, 8);
		break;
	default:
		*at = RANDOM_OF(seed, telling);
	}
}

/* WEIR_FUZZ_SECONDS is for all the placements together. */
static void mutated_and_random_frames(struct rig *rig)
{
	SCOPED(panel_close) struct panel panel = {};
	time_t end = time(NULL) + (time_t)setting("WEIR_FUZZ_SECONDS", 0) / PLACEMENTS;
	uint64_t seed = rig_seed(rig);
	uint32_t least = scaled(20000);

	panel_open(&panel, rig);
	for (uint64_t i = 0; i < least || time(NULL) < end; i++) {
		struct framing framing = random_framing(&seed);
		struct packet packet = packet_framed(&framing, random_flow(&seed));

		while (!one_in(&seed, 4))
			mutate(&seed, &packet);
		ask(&panel, &packet);
	}
	panel_check_counters(&panel);
}

RIG_TESTS(RIG_TEST(every_truncation_of_every_framing, EVERYWHERE),
          RIG_TEST(mutated_and_random_frames, EVERYWHERE));
