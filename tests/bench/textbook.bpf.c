/* The baseline: the limiter that tutorials arrive at, for IPv4. It takes no lock, so it races. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "shared/terms.h"

struct verdicts {
	struct weir_count passed;
	struct weir_count dropped;
};

struct bucket {
	__u64 credit_ns;
	__u64 refilled_at;
	struct verdicts counts;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, WEIR_DEFAULT_SOURCES);
	__type(key, __u32);
	__type(value, struct bucket);
} buckets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct verdicts);
} totals SEC(".maps");

const volatile __u64 packet_ns;
const volatile __u64 burst_ns;

static __always_inline void count(struct verdicts *verdicts, int passes, __u64 bytes)
{
	struct weir_count *counter = passes ? &verdicts->passed : &verdicts->dropped;

	counter->packets++;
	counter->bytes += bytes;
}

static __always_inline int admit(__u32 source, __u64 bytes)
{
	const __u64 now = bpf_ktime_get_ns();
	struct bucket *bucket = bpf_map_lookup_elem(&buckets, &source);
	__u64 credit;
	int passes;

	if (!bucket) {
		const struct bucket fresh = {burst_ns - packet_ns, now, {.passed = {1, bytes}}};

		bpf_map_update_elem(&buckets, &source, &fresh, BPF_ANY);
		return 1;
	}
	credit = bucket->credit_ns + (now > bucket->refilled_at ? now - bucket->refilled_at : 0);
	credit = credit < burst_ns ? credit : burst_ns;
	passes = credit >= packet_ns;
	bucket->credit_ns = passes ? credit - packet_ns : credit;
	bucket->refilled_at = now;
	count(&bucket->counts, passes, bytes);
	return passes;
}

SEC("xdp.frags")
int textbook(struct xdp_md *context)
{
	// NOLINTBEGIN(performance-no-int-to-ptr): the verifier makes pointers of these
	const struct ethhdr *ethernet = (void *)(long)context->data;
	const void *end = (void *)(long)context->data_end;
	// NOLINTEND(performance-no-int-to-ptr)
	const struct iphdr *ip = (const void *)(ethernet + 1);
	const __u64 bytes = end - (const void *)ethernet;
	const __u32 only = 0;
	struct verdicts *total;
	int passes;

	if ((const void *)(ip + 1) > end || ethernet->h_proto != bpf_htons(ETH_P_IP))
		return XDP_PASS;
	passes = admit(ip->saddr, bytes);
	total = bpf_map_lookup_elem(&totals, &only);
	if (total)
		count(total, passes, bytes);
	return passes ? XDP_PASS : XDP_DROP;
}
