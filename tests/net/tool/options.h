/* The command line of `traffic`; the table in options.c describes each field. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct address {
	int family;
	uint32_t length; /* of the prefix */
	uint8_t bytes[16];
};

struct options {
	const char *device;
	struct address from, to;
	uint32_t sources, destinations, random;
	uint32_t protocol, sport, dport, syn, ack, icmp_type, arp;
	uint32_t tos, ttl, size, gso;
	uint32_t vlan, tags;
	uint32_t count, seconds, rate;
	uint32_t all_cpus, direct, tun;
};

/* `argv` starts at the device. Prints the cause of a failure. */
int options_parse(int argc, char **argv, struct options *options);
void options_print_help(void);
