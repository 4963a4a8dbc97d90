/* Running a capture through a policy's real program, on the capture's own clock. */
#pragma once

#include "kernel/runner.h"
#include "replay/repeats.h"
#include "replay/sides.h"
#include "replay/sizing.h"
#include "replay/survivors.h"

#define DEFAULT_MTU 1500

/* Counts are of the capture's records. */
struct replay_summary {
	uint64_t first_ns;
	uint64_t last_ns;
	uint64_t packets[WEIR_DIRECTIONS]; /* that were run */
	uint64_t segmented;                /* run as several segments each */
	uint64_t cut;                      /* captured too short to show their ports */
	uint64_t out_of_order;             /* run at the time of a later one */
	uint64_t repeated;                 /* skipped, as seen on another interface already */
	uint64_t elsewhere;                /* skipped, as not on the chosen interface */
	uint32_t first_ifindex;
	bool spans_interfaces;
};

/* A copy of a record whose last segment is in the batch, kept in case it survives. */
struct held_record {
	bool is_held;
	struct pcap_pkthdr header;
	uint8_t *data;
	uint32_t room;
};

/* Starts all zero but for the first five members, and needs replay_close() even after a failure. */
struct replay {
	struct sides sides; /* its `plan` is the policy to try */
	uint32_t mtu;
	uint32_t ifindex;           /* the only interface to take packets from, or 0 */
	const char *survivors_path; /* or NULL */
	/* Called now and then, if not NULL. */
	void (*on_progress)(const char *stage, const struct capture *capture);

	struct capture capture;
	struct survivors survivors;
	struct runner runner;
	struct held_record held[WEIR_FEED_FRAMES];
	bool has_passed_segment; /* of the record that is being settled */
	struct sizing *sizing;
	struct repeats repeats;
	struct replay_summary summary;
};

/* `policy_path` is only kept from being overwritten. Gives up once stop_requested(). */
int replay_run(struct replay *replay, const char *capture_path, const char *policy_path,
               struct error *error);
void replay_close(struct replay *replay);
