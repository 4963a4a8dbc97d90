#include "kernel/note.h"

#define MADE_CLSACT (1U << 8)
#define BEHIND (1U << 9)
#define RELEASE_SHIFT 32

uint64_t note_pack(struct note note)
{
	return note.reason | (note.made_clsact ? MADE_CLSACT : 0) | (note.behind ? BEHIND : 0) |
	       (uint64_t)note.release << RELEASE_SHIFT;
}

struct note note_unpack(uint64_t packed)
{
	return (struct note){
	        .reason = (uint8_t)packed,
	        .made_clsact = packed & MADE_CLSACT,
	        .behind = packed & BEHIND,
	        .release = packed >> RELEASE_SHIFT,
	};
}

uint32_t note_this_release(void)
{
	uint32_t hash = 0;

	for (const char *letter = WEIR_VERSION; *letter; letter++)
		hash = hash * 131 + (uint8_t)*letter;
	return hash;
}

enum weir_hook reason_hook(enum reason reason)
{
	return reason == REASON_XDP_ASKED || reason == REASON_XDP_NATIVE ? WEIR_XDP : WEIR_TC;
}

const char *reason_words(enum reason reason)
{
	static const char *const words[REASONS] = {
	        [REASON_XDP_ASKED] = "mode xdp was asked for",
	        [REASON_XDP_NATIVE] = "the driver runs XDP natively",
	        [REASON_TC_ASKED] = "mode tc was asked for",
	        [REASON_TC_NOT_ETHERNET] = "XDP needs an Ethernet device",
	        [REASON_TC_VIRTUAL] = "on a virtual device XDP saves nothing and costs offloads",
	        [REASON_TC_XDP_TAKEN] = "another program holds the XDP hook",
	        [REASON_TC_XDP_REFUSED] = "the driver refused native XDP",
	};

	return reason < REASONS ? words[reason] : "another version of weir chose it";
}
