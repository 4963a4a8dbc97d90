#include "replay/repeats.h"

#include <sys/param.h>

#include "replay/hash.h"

/* Reaches the transport checksum in both families. */
#define COMPARED_BYTES 64
/* A packet may wait in a qdisc on its way down the stack. */
#define SAME_PACKET_NS (100 * NS_PER_MS)

bool repeats_check(struct repeats *repeats, const struct packet *packet)
{
	if (!packet->ifindex || !packet->is_ip)
		return false;

	const uint32_t size = MIN(packet->captured - packet->ip_offset, COMPARED_BYTES);
	const uint64_t hash =
	        hash_bytes(packet->payload + packet->ip_offset, size) + packet->direction;
	struct sighting *last = &repeats->recent[hash % SIGHTINGS];

	if (last->hash == hash && last->ifindex != packet->ifindex &&
	    packet->time_ns < last->time_ns + SAME_PACKET_NS)
		return true;
	*last = (struct sighting){hash, packet->time_ns, packet->ifindex};
	return false;
}
