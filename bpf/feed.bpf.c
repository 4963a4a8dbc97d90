/*
 * Runs weir's XDP programs on several frames in one system call, which would otherwise be most of
 * the cost of a replay. A tail call made in a subprogram returns to that one's caller.
 */
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "shared/feed.h"
#include "shared/maps.h"

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, WEIR_DIRECTIONS);
	__type(key, __u32);
	__type(value, __u32);
} programs SEC(".maps");

/* The loader puts the engine's maps in the place of these two. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
} shared_map SEC(".maps"), cpus_map SEC(".maps");

struct weir_feed feed;

/* Volatile, or the verifier would take it for the only result of call_program(). */
volatile int not_called = XDP_ABORTED;

static __noinline int call_program(struct xdp_md *context, __u32 direction)
{
	bpf_tail_call(context, &programs, direction);
	return not_called;
}

/* This and the next are global, so that the verifier checks them once and not for each frame. */
__noinline int set_up_frame(struct xdp_md *context, __u32 index)
{
	const struct weir_feed_frame *frame = &feed.frames[index % WEIR_FEED_FRAMES];
	struct weir_shared *shared = bpf_map_lookup_elem(&shared_map, &(__u32){0});
	const int growth = (int)frame->size - (int)bpf_xdp_get_buff_len(context);
	__u64 last = frame->size - 1;

	if (!shared || (growth && bpf_xdp_adjust_tail(context, growth)))
		return false;
	shared->set_now = frame->now;
	shared->set_length = frame->length;
	barrier_var(last);
	return last < WEIR_FEED_FRAME_BYTES &&
	       !bpf_xdp_store_bytes(context, 0, (void *)frame->bytes, last + 1);
}

__noinline int keep_walk(__u32 index)
{
	struct weir_walk *copy = &feed.frames[index % WEIR_FEED_FRAMES].walk;
	const struct weir_cpu *cpu =
	        bpf_map_lookup_elem(&cpus_map, &(__u32){bpf_get_smp_processor_id()});

	if (!cpu)
		return false;
	copy->outcome = cpu->walk.outcome;
	copy->wait_ns = cpu->walk.wait_ns;
	copy->charge_count = cpu->walk.charge_count;
	for (__u32 i = 0; i < WEIR_CHARGE_ROOM && i < cpu->walk.charge_count; i++)
		copy->charges[i] = cpu->walk.charges[i];
	return true;
}

SEC("xdp.frags")
int weir_feed(struct xdp_md *context)
{
	for (__u32 i = 0; i < WEIR_FEED_FRAMES && i < feed.count; i++)
		if (!set_up_frame(context, i) ||
		    call_program(context, feed.frames[i].direction) == XDP_ABORTED || !keep_walk(i))
			return XDP_ABORTED;
	return XDP_PASS;
}
