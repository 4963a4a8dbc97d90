/* A plain reading of a frame, to hold the program's parser against. */
#pragma once

#include "packet.h"

enum frame_kind {
	FRAME_NOT_IP,
	FRAME_MALFORMED,
	FRAME_IP
};

struct dissection {
	enum frame_kind kind;
	struct prefix address[WEIR_SIDES];
	uint8_t protocol;
	bool hides_protocol;
	bool only_claims_protocol;
	bool hides_ports; /* or flags */
	bool has_ports;
	uint16_t port[WEIR_SIDES];
	bool is_syn;
	bool keeps_link_up; /* neighbour discovery or DHCP */
};

struct dissection dissect(const struct packet *packet);
