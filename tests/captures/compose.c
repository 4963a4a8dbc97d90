/*
 * compose [LINK [SNAP [pcapng]]] writes the capture that its standard input describes. LINK is
 * ether (the default), raw, sll or sll2. Each line is
 *
 *     SECONDS COUNT FROM TO [NAME=NUMBER]...
 *
 * with the names in `settings` below. Time 0 is a midnight, so `stepped` rates step on it. The
 * formats are written by hand, so that libpcap is not checked against itself.
 */
#include <err.h>
#include <net/if_arp.h>
#include <pcap/sll.h>
#include <string.h>
#include <sys/param.h>

#include "../prog/packet.h"
#include "base/scope.h"

#define EPOCH_NS (20000 * NS_PER_S * 86400)

enum setting {
	SIZE,    /* of the Ethernet frame */
	SOURCES, /* taken in turn */
	GAP,     /* nanoseconds between packets */
	DPORT,
	TCP,
	VLAN,
	OUT, /* recorded as outgoing, or sent from the MAC that ends in 01 to that in 02 */
	IFINDEX,
	TUNNEL, /* recorded as from a device with no link header */
	SETTINGS,
};

static const char *const settings[SETTINGS] = {"size", "sources", "gap",     "dport", "tcp",
                                               "vlan", "out",     "ifindex", "tunnel"};

enum link {
	ETHER = 1,
	RAW = 101,
	SLL = 113,
	SLL2 = 276,
};

struct format {
	enum link link;
	uint32_t snap;
	bool is_pcapng;
};

#define WRITE_WORDS(...)                                                                           \
	fwrite((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}), 1, stdout)

static void write_header(const struct format *format)
{
	if (!format->is_pcapng) {
		WRITE_WORDS(0xa1b23c4d, 0x00040002, 0, 0, format->snap, format->link);
		return;
	}
	WRITE_WORDS(0x0a0d0d0a, 28, 0x1a2b3c4d, 1, UINT32_MAX, UINT32_MAX, 28);
	WRITE_WORDS(1, 20, format->link, format->snap, 20);
}

static void write_record(const struct format *format, uint64_t ns, const uint8_t *bytes,
                         uint32_t length)
{
	const uint32_t captured = MIN(length, format->snap);
	const uint32_t padded = roundup(captured, 4);

	if (!format->is_pcapng) {
		WRITE_WORDS(ns / NS_PER_S, ns % NS_PER_S, captured, length);
		fwrite(bytes, captured, 1, stdout);
		return;
	}
	WRITE_WORDS(6, 32 + padded, 0, ns / 1000 >> 32, ns / 1000, captured, length);
	fwrite(bytes, padded, 1, stdout);
	WRITE_WORDS(32 + padded);
}

/* Writes the link header for an Ethernet frame to `out`, and returns its length. */
static uint32_t make_link_header(enum link link, const uint32_t *set, const uint8_t *frame,
                                 uint8_t *out)
{
	const uint16_t type = htons(get16(frame + ETH_HLEN - 2));
	const uint16_t hardware = htons(set[TUNNEL] ? ARPHRD_NONE : ARPHRD_ETHER);
	const uint8_t way = set[OUT] ? LINUX_SLL_OUTGOING : LINUX_SLL_HOST;
	const struct ethhdr ether = {{2, [5] = 1 + set[OUT]}, {2, [5] = 2 - set[OUT]}, type};
	const struct sll_header sll = {htons(way), hardware, .sll_protocol = type};
	const struct sll2_header sll2 = {type, 0, htonl(set[IFINDEX]), hardware, way, 0, {0}};

	switch (link) {
	case ETHER:
		return (uint8_t *)mempcpy(out, &ether, sizeof(ether)) - out;
	case SLL:
		return (uint8_t *)mempcpy(out, &sll, sizeof(sll)) - out;
	case SLL2:
		return (uint8_t *)mempcpy(out, &sll2, sizeof(sll2)) - out;
	default:
		return 0;
	}
}

static void write_packet(const struct format *format, uint64_t ns, const struct flow *flow,
                         const uint32_t *set)
{
	uint8_t bytes[PACKET_ROOM + SLL2_HDR_LEN];
	struct packet packet = {0};

	packet_ethernet(&packet, 0);
	if (set[VLAN])
		packet_vlan(&packet, ETH_P_8021Q, set[VLAN]);
	packet_ip(&packet, flow);
	packet_transport(&packet, flow);
	packet_finish(&packet, set[SIZE]);

	const uint32_t header = make_link_header(format->link, set, packet.bytes, bytes);

	memcpy(bytes + header, packet.bytes + ETH_HLEN, packet.length - ETH_HLEN);
	write_record(format, ns, bytes, header + packet.length - ETH_HLEN);
}

static const char *next_word(char **line)
{
	return strtok_r(NULL, " \t\n", line) ?: "";
}

static void read_settings(char **line, uint32_t set[SETTINGS])
{
	for (const char *word; *(word = next_word(line));) {
		const size_t length = strcspn(word, "=");
		size_t i = 0;

		while (i < SETTINGS && strncmp(word, settings[i], length) != 0)
			i++;
		if (i == SETTINGS)
			errx(2, "unknown setting %s", word);
		set[i] = word[length] ? strtoul(word + length + 1, NULL, 10) : 1;
	}
}

static void write_line(const struct format *format, char *line)
{
	const uint64_t start = EPOCH_NS + (uint64_t)(strtod(line, &line) * NS_PER_S + 0.25);
	const uint64_t count = strtoul(line, &line, 10);
	uint32_t set[SETTINGS] = {[SIZE] = 100, [SOURCES] = 1, [IFINDEX] = 2};

	if (!count)
		return;

	const struct prefix first = ip(next_word(&line));
	struct flow flow = {.to = ip(next_word(&line))};

	read_settings(&line, set);
	flow.dport = set[DPORT];
	flow.protocol = set[TCP] ? IPPROTO_TCP : IPPROTO_UDP;
	for (uint64_t i = 0; i < count; i++) {
		flow.from = nth_source(first, i % set[SOURCES]);
		write_packet(format, start + i * set[GAP], &flow, set);
	}
}

static enum link link_named(const char *name)
{
	if (!strcmp(name, "raw"))
		return RAW;
	if (!strcmp(name, "sll"))
		return SLL;
	return strcmp(name, "sll2") != 0 ? ETHER : SLL2;
}

int main(int argc, char **argv)
{
	const struct format format = {argc > 1 ? link_named(argv[1]) : ETHER,
	                              argc > 2 ? strtoul(argv[2], NULL, 10) : UINT16_MAX, argc > 3};
	char line[256];

	write_header(&format);
	while (fgets(line, sizeof(line), stdin))
		write_line(&format, line);
	return fflush(stdout) != 0;
}
