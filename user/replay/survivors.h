/* Writing the packets that a policy lets through to a pcap file. */
#pragma once

#include "replay/capture.h"

/* Starts all zero, and needs survivors_close() even after a failure. */
struct survivors {
	char *path;
	char *draft; /* takes the place of `path` once it is whole; NULL for a pipe or a device */
	pcap_dumper_t *dumper;
	uint64_t count;
};

/* Refuses a path that is the capture itself, or the policy. */
int survivors_open(const char *path, const struct capture *capture, const char *policy_path,
                   struct survivors *survivors, struct error *error);
int survivors_add(struct survivors *survivors, const struct record *record, struct error *error);
int survivors_finish(struct survivors *survivors, struct error *error);
/* Unless they were finished, leaves the path as it was found. */
void survivors_close(struct survivors *survivors);
