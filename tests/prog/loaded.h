/* A policy's text made into programs, and packets run through them. It needs no test framework. */
#pragma once

#include "kernel/engine.h"
#include "packet.h"

enum placement {
	IN_XDP,
	IN_TC_INGRESS,
	IN_TC_EGRESS,
	IN_XDP_AND_TC, /* the front stage, then the back stage for what that passes */
	PLACEMENTS,
};

struct load_options {
	enum placement placement;
	bool raw_ip;
	struct engine_options engine;
};

struct loaded {
	struct policy policy;
	struct plan plan;
	struct engine *engine;
	int xdp_fd; /* -1 where the placement has none */
	int tc_fd;
};

/* Follows `previous`, if given. The caller starts the engine. */
int loaded_create(const char *text, const struct load_options *options,
                  const struct loaded *previous, struct loaded **loaded, struct error *error);
void loaded_close(struct loaded **loaded);

struct outcome {
	bool dropped;
	bool diverted;
	uint32_t mark;
	uint64_t departure_ns;
};

/*
 * Runs one packet on this CPU. `after`, if given, receives the frame that came out. Returns a
 * negative errno if the kernel refuses the run, and -EPROTO for a return code other than "drop" and
 * "pass on to whoever is next".
 */
int loaded_run(const struct loaded *loaded, const struct packet *packet, struct outcome *outcome,
               struct packet *after);

/* One repeated test run of any program. Returns its last return code, or a negative errno. */
int run_repeatedly(int program_fd, enum weir_hook hook, const struct packet *packet,
                   uint32_t count);
