/* The frames that feed.bpf.c hands to weir's programs in one test run, and what became of them. */
#pragma once

#include "walk.h"

/* The kernel allows 33 tail calls in a run. */
#define WEIR_FEED_FRAMES 32
/* More than the program reads, and less than a test run takes in one page. */
#define WEIR_FEED_FRAME_BYTES 3072

struct weir_feed_frame {
	__u64 now;
	__u32 direction;
	__u32 length; /* that is counted */
	__u32 size;   /* of `bytes` */
	__u8 bytes[WEIR_FEED_FRAME_BYTES];
	struct weir_walk walk; /* only its outcome, wait and charges are filled in */
};

struct weir_feed {
	__u32 count;
	struct weir_feed_frame frames[WEIR_FEED_FRAMES];
};
