/* `tcpdump -i any` shows a packet once on each device of a stack, such as a port and its bridge. */
#pragma once

#include "replay/packet.h"

#define SIGHTINGS 1024

/* Starts all zero. */
struct repeats {
	struct sighting {
		uint64_t hash;
		uint64_t time_ns;
		uint32_t ifindex;
	} recent[SIGHTINGS];
};

/* Whether the same IP packet has just been seen going the same way on another interface. */
bool repeats_check(struct repeats *repeats, const struct packet *packet);
