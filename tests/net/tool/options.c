#include "options.h"

#include <arpa/inet.h>
#include <err.h>
#include <stddef.h>
#include <string.h>

#include "base/scope.h"
#include "frame.h"

enum kind {
	FLAG,
	NUMBER,
	ADDRESS,
};

struct option_spec {
	const char *name;
	size_t offset;
	enum kind kind;
	uint32_t most;
	const char *help;
};

#define AT(field) offsetof(struct options, field)

static const struct option_spec specs[] = {
        {"--from", AT(from), ADDRESS, 0, "the source, ADDRESS[/LENGTH] (192.0.2.2)"},
        {"--to", AT(to), ADDRESS, 0, "the destination (192.0.2.1 or 2001:db8::1)"},
        {"--sources", AT(sources), NUMBER, UINT32_MAX, "take turns among N addresses, or /64s"},
        {"--destinations", AT(destinations), NUMBER, UINT32_MAX, "likewise"},
        {"--random", AT(random), FLAG, 0, "draw each source from the prefix in --from"},
        {"--protocol", AT(protocol), NUMBER, 255, "IP protocol number (17)"},
        {"--sport", AT(sport), NUMBER, 65535, "source port (40000)"},
        {"--dport", AT(dport), NUMBER, 65535, "destination port (9)"},
        {"--syn", AT(syn), FLAG, 0, "TCP, with SYN set"},
        {"--ack", AT(ack), FLAG, 0, "TCP, with ACK set"},
        {"--icmp", AT(icmp_type), NUMBER, 255, "ICMP or ICMPv6, of this type"},
        {"--arp", AT(arp), FLAG, 0, "ARP replies instead of IP"},
        {"--tos", AT(tos), NUMBER, 255, "TOS or traffic class (0)"},
        {"--ttl", AT(ttl), NUMBER, 255, "TTL or hop limit (64)"},
        {"--size", AT(size), NUMBER, FRAME_MAX, "bytes in a frame, link header included (100)"},
        {"--gso", AT(gso), NUMBER, 65535, "TCP, as a GSO packet of segments of this payload"},
        {"--tags", AT(tags), NUMBER, 16, "how many VLAN tags to stack"},
        {"--vlan", AT(vlan), NUMBER, 4095, "their ID (0)"},
        {"--count", AT(count), NUMBER, UINT32_MAX, "stop after N frames (no limit)"},
        {"--seconds", AT(seconds), NUMBER, 86400, "stop after this long (60)"},
        {"--rate", AT(rate), NUMBER, UINT32_MAX, "frames a second (as fast as can be)"},
        {"--all-cpus", AT(all_cpus), FLAG, 0, "share the count and the rate among all CPUs"},
        {"--direct", AT(direct), FLAG, 0, "skip DEV's egress hook, and use a queue per CPU"},
        {"--tun", AT(tun), FLAG, 0, "DEV is a tun device: make it receive the packets"},
};

void options_print_help(void)
{
	puts("usage: traffic send DEV OPTION...    send crafted frames; print how many\n"
	     "       traffic watch DEV [--dport N] [--count N] [--seconds N]\n"
	     "           print SECONDS SOURCE DESTINATION IP-BYTES TOS for each packet to that\n"
	     "           port which gets past DEV's ingress hooks\n");
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		printf("  %-15s %s\n", specs[i].name, specs[i].help);
}

static bool parse_number(const char *text, uint32_t most, uint32_t *number)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 0);

	if (end == text || *end || value > most)
		return false;
	*number = value;
	return true;
}

static bool parse_address(const char *text, struct address *address)
{
	char host[INET6_ADDRSTRLEN];
	const char *slash = strchrnul(text, '/');

	snprintf(host, sizeof(host), "%.*s", (int)(slash - text), text);
	address->family = strchr(host, ':') ? AF_INET6 : AF_INET;
	address->length = address->family == AF_INET6 ? 128 : 32;
	return inet_pton(address->family, host, address->bytes) == 1 &&
	       (!*slash || parse_number(slash + 1, address->length, &address->length));
}

static bool parse_value(const struct option_spec *spec, const char *text, struct options *options)
{
	void *field = (char *)options + spec->offset;

	if (!text)
		return false;
	if (spec->kind == ADDRESS)
		return parse_address(text, field);
	return parse_number(text, spec->kind == FLAG ? 1 : spec->most, field);
}

static const struct option_spec *find_spec(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (strcmp(specs[i].name, name) == 0)
			return &specs[i];
	return NULL;
}

static void fill_in(struct options *options)
{
	if (!options->from.family)
		parse_address(options->to.family == AF_INET6 ? "2001:db8::2" : "192.0.2.2",
		              &options->from);

	bool ipv6 = options->from.family == AF_INET6;

	if (!options->to.family)
		parse_address(ipv6 ? "2001:db8::1" : "192.0.2.1", &options->to);
	if (options->syn || options->ack || options->gso)
		options->protocol = IPPROTO_TCP;
	if (options->icmp_type != UINT32_MAX)
		options->protocol = ipv6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP;
}

int options_parse(int argc, char **argv, struct options *options)
{
	*options = (struct options){
	        .device = argv[0],
	        .protocol = IPPROTO_UDP,
	        .sport = 40000,
	        .dport = 9,
	        .icmp_type = UINT32_MAX,
	        .ttl = 64,
	        .size = 100,
	        .seconds = 60,
	};
	for (int i = 1; i < argc; i++) {
		const char *name = argv[i];
		const struct option_spec *spec = find_spec(name);

		if (!spec || !parse_value(spec, spec->kind == FLAG ? "1" : argv[++i], options)) {
			warnx("%s: unknown option or bad value", name);
			return -1;
		}
	}
	fill_in(options);
	if (options->from.family != options->to.family) {
		warnx("--from and --to differ in family");
		return -1;
	}
	return 0;
}
