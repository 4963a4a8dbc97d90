/* What an attachment remembers of how it came about. It travels in engine_options.note. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shared/role.h"

/* Why ingress is on its hook. Other versions of weir read these: add to them, never renumber. */
enum reason {
	REASON_XDP_ASKED,
	REASON_XDP_NATIVE,
	REASON_TC_ASKED,
	REASON_TC_NOT_ETHERNET,
	REASON_TC_VIRTUAL,
	REASON_TC_XDP_TAKEN,
	REASON_TC_XDP_REFUSED,
	REASONS
};

struct note {
	uint8_t reason;   /* enum reason */
	bool made_clsact; /* and so may take it away */
	bool behind;      /* --force put weir behind a filter or program of someone else's */
	uint32_t release; /* of the weir that wrote it */
};

uint64_t note_pack(struct note note);
struct note note_unpack(uint64_t packed);
/* Differs from one release of weir to the next. */
uint32_t note_this_release(void);

enum weir_hook reason_hook(enum reason reason);
const char *reason_words(enum reason reason);
