/* Many packets for each system call, with a count of the return codes. */
#pragma once

#include "loaded.h"

struct flooder;

struct flooder *flooder_create(void);
void flooder_close(struct flooder **flooder);
/* The floods that follow go through `loaded`. Returns 0 or a negative errno. */
int flooder_aim(struct flooder *flooder, const struct loaded *loaded);

/*
 * Sends `count` packets on this CPU, from `sources` sources in turn, as nth_source() numbers them.
 * Pinned threads may call it at once. Returns how many passed, or a negative errno.
 *
 * Behind XDP, the tc stage gets as many packets as XDP passed, which with several sources need not
 * be the same ones.
 */
int64_t flooder_send(struct flooder *flooder, const struct packet *packet, uint32_t count,
                     uint32_t sources);
