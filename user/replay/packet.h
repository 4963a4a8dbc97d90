/* A captured packet, whatever its link type. The BPF program parses it for itself: this is only
 * what it takes to hand it over as an interface would have. */
#pragma once

#include <linux/if_ether.h>

#include "policy/prefix.h"
#include "replay/capture.h"
#include "shared/feed.h"

struct packet {
	uint64_t time_ns;
	const uint8_t *macs; /* destination then source, or NULL unless the capture is Ethernet */
	uint16_t ethertype;
	const uint8_t *payload; /* what follows the link header */
	uint32_t captured;      /* of the payload */
	uint32_t length;        /* of the payload, on the wire */
	uint32_t link_length;   /* what a hook counts for the link header */

	bool has_direction; /* cooked captures record it */
	uint8_t direction;  /* enum weir_direction */
	uint32_t ifindex;   /* 0 unless the capture records it */

	bool is_ip;
	struct prefix address[WEIR_SIDES];
	uint32_t ip_offset;  /* in the payload */
	uint32_t tcp_header; /* where TCP's data starts in the payload; 0 for other protocols */
	bool is_cut;         /* the snap length took addresses, ports or flags */
};

/* Refuses a link type that packet_decode() does not know. */
int packet_check_link(const struct capture *capture, struct error *error);
bool link_records_direction(int link_type);

/* `packet` points into `record`. */
void packet_decode(int link_type, const struct record *record, struct packet *packet);

/* Writes the start of the packet as an Ethernet frame, with zeros for what was not captured, and
 * returns its length. */
uint32_t packet_frame(const struct packet *packet, uint8_t frame[WEIR_FEED_FRAME_BYTES]);

/* The frames that a packet was on the wire. */
struct segments {
	uint32_t count;
	uint32_t length; /* as a hook counts it */
	uint32_t last_length;
};

/* One, unless it is TCP and above `mtu`: then GRO had joined it, or GSO was yet to split it. */
struct segments packet_segments(const struct packet *packet, uint32_t mtu);
