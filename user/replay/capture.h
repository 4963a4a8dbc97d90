/* Reading a pcap or pcapng file. */
#pragma once

#include <pcap/pcap.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Starts all zero, and needs capture_close() even after a failure. */
struct capture {
	const char *name;
	FILE *source;  /* holds the descriptor across rewinds */
	pcap_t *pcap;  /* at nanosecond precision */
	int link_type; /* DLT_... */
	uint64_t size; /* in bytes, or 0 for a pipe */
	uint64_t packets_read;
	bool truncated; /* it ended within a packet */
};

/* Valid until the next is read. */
struct record {
	struct pcap_pkthdr *header;
	const uint8_t *data;
};

/* "-" is standard input. With `rewindable`, a pipe is first copied to a nameless file on disk. */
int capture_open(const char *path, bool rewindable, struct capture *capture, struct error *error);
void capture_close(struct capture *capture);

/* Returns 1, 0 at the end, or -1 for a damaged file. */
int capture_next(struct capture *capture, struct record *record, struct error *error);
int capture_rewind(struct capture *capture, struct error *error);

/* The share of the file that has been read; negative for a pipe. */
double capture_progress(const struct capture *capture);
