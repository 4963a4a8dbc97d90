#include "workloads.h"

#include <stdio.h>

#include "../prog/random.h"

#define BLOCKED_PREFIXES 250000
#define ALLOWED_PREFIXES 32
#define FRAME_BYTES 64

#define FLOOD "1 flooding source"
#define OVER "1,000 sources over their limit"
#define WITHIN "1,000 sources within their limit"

#define TIGHT .policy = "limit any 1000pps", .rate = 1000
#define LOOSE .policy = "limit any 1mpps", .rate = 1000000
#define HELD(count) .sources = (count), .expect = HELD_TO_RATE
/* The driver's sources send to ports 53, 27015, 443 and 443. */
#define REALISTIC(limit)                                                                           \
	.policy = "limit any udp dport 53 " limit "\nlimit any udp dport 27015-27030 " limit       \
	          "\nlimit any " limit,                                                            \
	.lists = true
#define MANY .rate = 1000, .sources = 100000
#define FORGED .rate = 1000, .sources = EVERY_ADDRESS, .expect = MOST_PASS
#define LIKE_OVER HELD(1000), .rate = 1000, .variant_of = OVER, .target = 2
#define LIKE_WITHIN .sources = 1000, .variant_of = WITHIN, .target = 2

const struct workload workloads[] = {
        {FLOOD, TIGHT, HELD(1), .target = 3},
        {FLOOD ", 2 CPUs", TIGHT, HELD(1), .two_cpus = true, .target = 4},
        {OVER, TIGHT, HELD(1000), .target = 3},
        {OVER ", 2 CPUs", TIGHT, HELD(1000), .two_cpus = true, .target = 3},
        {WITHIN, LOOSE, .sources = 1000, .target = 3},
        {WITHIN ", 2 CPUs", LOOSE, .sources = 1000, .two_cpus = true, .target = 3},
        {"100,000 sources", TIGHT, .sources = 100000, .target = 1.5},
        {"1,000,000 sources", TIGHT, .sources = 1000000, .table = 1 << 20, .target = 1},
        {"Forged sources", TIGHT, .sources = EVERY_ADDRESS, .expect = MOST_PASS, .target = 8},
        {"Forged sources, 2 CPUs", TIGHT, .sources = EVERY_ADDRESS, .expect = MOST_PASS,
         .two_cpus = true, .target = 8},
        {"Realistic policy, " OVER, REALISTIC("1000pps"), .rate = 1000, HELD(1000), .target = 2},
        {"Realistic policy, " WITHIN, REALISTIC("1mpps"), .rate = 1000000, .sources = 1000,
         .expect = MOST_PASS, .target = 2},
        {"Realistic policy, forged sources", REALISTIC("1000pps"), .rate = 1000,
         .sources = EVERY_ADDRESS, .expect = MOST_PASS, .target = 5},

        {"100,000 sources over their limit", "limit any 20pps", .rate = 20, HELD(100000)},
        {"Two rates, 100,000 sources", "limit any 1000pps 10mbit", MANY},
        {"Two rates, forged sources", "limit any 1000pps 10mbit", FORGED},
        {"`ban`, 100,000 sources", "limit any 1000pps ban 1h", MANY},
        {"`delay`, 100,000 sources", "limit any 1mbit delay", MANY, .placement = IN_TC_INGRESS},
        {"`total` exceeded, forged sources", "limit any 1000pps total 100kpps", FORGED,
         .total = 100000},

        {"IPv6", "limit any 1000pps", LIKE_OVER, .ipv6 = true},
        {"VLAN", "limit any 1000pps", LIKE_OVER, .vlan = true},
        {"Bit rate", "limit any 512kbit", LIKE_OVER},
        {"tc ingress", "limit any 1000pps", LIKE_OVER, .placement = IN_TC_INGRESS},
        {"tc egress", "limit out from any 1000pps", LIKE_OVER, .placement = IN_TC_EGRESS},
        {"mark, in tc", "limit any 1000pps mark 1", .sources = 1000, .variant_of = OVER,
         .target = 2, .placement = IN_TC_INGRESS},
        {"mark, in XDP and tc", "limit any 1000pps mark 1", .sources = 1000, .variant_of = OVER,
         .target = 2, .placement = IN_XDP_AND_TC},
        {"total, not reached", "limit any 1mpps total 1000mpps", LIKE_WITHIN},
        {"total, exceeded", "limit any 1mpps total 1mpps", LIKE_OVER},
        {"No rule covers it", "limit 192.0.2.1 1000pps", .sources = 1000, .variant_of = OVER,
         .target = 1},
        {"No rule covers it, forged sources", "limit 192.0.2.1 1000pps", .sources = EVERY_ADDRESS,
         .variant_of = OVER, .target = 1},
};
const size_t workload_count = ARRAY_SIZE(workloads);

/* Mostly single addresses, as in public lists. */
static void write_prefixes(FILE *file, uint64_t *random, int count, char separator)
{
	for (int i = 0; i < count; i++) {
		const uint32_t bits = random_next(random);
		const int length = one_in(random, 4) ? 24 : 32;

		fprintf(file, "%u.%u.%u.%u/%d%c", bits >> 24, bits >> 16 & 255, bits >> 8 & 255,
		        length == 32 ? bits & 255 : 0, length, i + 1 < count ? separator : '\n');
	}
}

char *workload_policy(const struct workload *workload, uint64_t seed, const char *list_path)
{
	SCOPED_FILE FILE *list = workload->lists ? fopen(list_path, "we") : NULL;
	char *text = NULL;
	size_t size;
	FILE *policy = open_memstream(&text, &size);

	if (!policy)
		return NULL;
	fprintf(policy, "attach sources %u\n%s\n", workload->table ?: WEIR_DEFAULT_SOURCES,
	        workload->policy);
	if (workload->lists) {
		fprintf(policy, "block @%s\nallow ", list_path);
		write_prefixes(policy, &seed, ALLOWED_PREFIXES, ',');
	}
	if (list)
		write_prefixes(list, &seed, BLOCKED_PREFIXES, '\n');
	fclose(policy);
	return text;
}

struct packet workload_packet(const struct workload *workload)
{
	const struct flow flow = {.from = ip(workload->ipv6 ? "2001:db8::1" : "192.0.2.1")};
	struct packet packet = {};

	packet_ethernet(&packet, 0);
	if (workload->vlan)
		packet_vlan(&packet, ETH_P_8021Q, 7);
	packet_ip(&packet, &flow);
	packet_transport(&packet, &flow);
	packet_finish(&packet, FRAME_BYTES);
	return packet;
}
