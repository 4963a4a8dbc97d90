/*
 * A repeated test run keeps to one source, reports only the last return code and, for XDP, waits
 * for RCU twice. These programs send a batch from varying sources and count every code: a tail
 * call made in a subprogram returns to that one's caller.
 */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "flood_plan.h"

#define NOT_CALLED 99
#define FLOOD_BATCH 32 /* a run may make 33 tail calls */

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} xdp_target SEC(".maps"), tc_target SEC(".maps");

struct flood_plan plans[FLOOD_MAX_CPUS];

static __always_inline struct flood_plan *this_plan(void)
{
	return &plans[bpf_get_smp_processor_id() % FLOOD_MAX_CPUS];
}

static __always_inline __be32 next_source(struct flood_plan *plan)
{
	return bpf_htonl(plan->first + plan->sent++ % plan->sources);
}

static __always_inline void note_code(struct flood_plan *plan, int code, int pass, int drop)
{
	plan->passed += code == pass;
	plan->dropped += code == drop;
}

/* Keeps the compiler and the verifier from taking the subprogram's result for a constant. */
volatile int not_called = NOT_CALLED;

static __noinline int call_xdp(struct xdp_md *context)
{
	bpf_tail_call(context, &xdp_target, 0);
	return not_called;
}

static __noinline int call_tc(struct __sk_buff *context)
{
	bpf_tail_call(context, &tc_target, 0);
	return not_called;
}

SEC("xdp.frags")
int flood_xdp(struct xdp_md *context)
{
	struct flood_plan *plan = this_plan();

	for (int i = 0; i < FLOOD_BATCH && plan->sent < plan->count; i++) {
		__be32 source = next_source(plan);

		bpf_xdp_store_bytes(context, plan->source_at, &source, sizeof(source));
		note_code(plan, call_xdp(context), XDP_PASS, XDP_DROP);
	}
	return XDP_DROP;
}

SEC("tc")
int flood_tc(struct __sk_buff *context)
{
	struct flood_plan *plan = this_plan();

	for (int i = 0; i < FLOOD_BATCH && plan->sent < plan->count; i++) {
		__be32 source = next_source(plan);

		bpf_skb_store_bytes(context, plan->source_at, &source, sizeof(source), 0);
		note_code(plan, call_tc(context), TC_ACT_UNSPEC, TC_ACT_SHOT);
	}
	return TC_ACT_SHOT;
}

char licence[] SEC("license") = "GPL";
