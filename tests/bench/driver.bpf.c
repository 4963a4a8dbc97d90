/*
 * Gives each packet of a repeated test run a source drawn at random, and counts the verdicts of the
 * programs under test. A tail call in a subprogram returns to that subprogram's caller.
 */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_helpers.h>

#include "driver.h"

#define HEADER_ROOM 0x3f

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} xdp_subject SEC(".maps"), tc_subject SEC(".maps");

struct drive drives[DRIVER_CPUS];
volatile int no_subject = -2;

/* One to one, so that n numbers give n addresses. */
static __always_inline __u32 scatter(__u32 number)
{
	number = (number ^ number >> 16) * 0x7feb352d;
	number = (number ^ number >> 15) * 0x846ca68b;
	return number ^ number >> 16;
}

static __always_inline struct drive *forge(long data, long data_end)
{
	struct drive *drive = &drives[bpf_get_smp_processor_id() % DRIVER_CPUS];
	// NOLINTBEGIN(performance-no-int-to-ptr): the verifier makes pointers of these
	__u32 *source = (void *)data + (drive->source_at & HEADER_ROOM);
	__be16 *port = (void *)data + (drive->port_at & HEADER_ROOM);
	const void *end = (void *)data_end;
	// NOLINTEND(performance-no-int-to-ptr)
	const __u64 sent = drive->passed + drive->dropped;
	__u32 address;

	if (sent == drive->lead_in)
		drive->began_at = bpf_ktime_get_ns();
	if (sent + 1 == drive->packets)
		drive->ended_at = bpf_ktime_get_ns();
	drive->random = drive->random * 6364136223846793005ULL + 1442695040888963407ULL;
	address = scatter(((drive->random >> 32) * drive->sources >> 32) + drive->seed);
	if ((void *)(source + 1) <= end && (void *)(port + 1) <= end) {
		*source = address;
		*port = drive->ports[address % DRIVER_PORTS];
	}
	return drive;
}

static __noinline int run_xdp_subject(struct xdp_md *context)
{
	bpf_tail_call(context, &xdp_subject, 0);
	return no_subject;
}

static __noinline int run_tc_subject(struct __sk_buff *context)
{
	bpf_tail_call(context, &tc_subject, 0);
	return no_subject;
}

SEC("xdp.frags")
int drive_xdp(struct xdp_md *context)
{
	struct drive *drive = forge(context->data, context->data_end);
	const int verdict = run_xdp_subject(context);

	drive->passed += verdict == XDP_PASS;
	drive->dropped += verdict == XDP_DROP;
	return XDP_DROP;
}

SEC("tc")
int drive_tc(struct __sk_buff *context)
{
	struct drive *drive = forge(context->data, context->data_end);
	const int verdict = run_tc_subject(context);

	drive->passed += verdict == TC_ACT_UNSPEC;
	drive->dropped += verdict == TC_ACT_SHOT;
	return TC_ACT_SHOT;
}

SEC("xdp.frags")
int empty_xdp(struct xdp_md *context __attribute__((unused)))
{
	return XDP_PASS;
}

SEC("tc")
int empty_tc(struct __sk_buff *context __attribute__((unused)))
{
	return TC_ACT_UNSPEC;
}
