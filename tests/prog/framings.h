/* The ways in which one packet can be wrapped and still be the same traffic. */
#pragma once

#include "packet.h"

#define MOST_VLAN_TAGS 8

struct framing {
	const char *name;
	uint8_t tags;
	bool service_tag; /* the outermost is 802.1ad */
	bool pppoe;
	bool first_fragment;
	uint8_t options;       /* bytes, in IPv4 */
	uint8_t extensions[8]; /* in IPv6: the first `extension_count` */
	uint8_t extension_count;
	uint16_t extension_size; /* 8 */
};

extern const struct framing framings[];
extern const size_t framing_count;

struct packet packet_framed(const struct framing *framing, struct flow flow);
