/* The smallest burst with which each of a rule's rates would have passed all that it was offered.
 */
#pragma once

#include "kernel/probe.h"

/* In packets and bytes; 0 for a rate that the rule lacks, or that saw no packet. */
struct burst_advice {
	uint64_t for_most[WEIR_UNITS]; /* 99% of the sources */
	uint64_t for_all[WEIR_UNITS];
	uint64_t for_total[WEIR_UNITS];
	uint64_t sources;
	bool is_sampled;     /* `sources` and `for_most` are estimates */
	bool is_lower_bound; /* so is `for_all`: a source was forgotten before it had refilled */
};

struct sizing;

/* NULL when out of memory. Its size does not depend on the capture. `policy` must outlive it. */
struct sizing *sizing_create(const struct policy *policy);
void sizing_free(struct sizing **sizing);

/* Offers a packet to the buckets of `trace`. The time must not go back. */
int sizing_add(struct sizing *sizing, const struct trace *trace, uint64_t now_ns, uint32_t bytes,
               struct error *error);

/* Call it once, after the last packet and before sizing_advice(). */
void sizing_finish(struct sizing *sizing);
struct burst_advice sizing_advice(const struct sizing *sizing, uint32_t rule);
