/*
 * Run by `weir unban`, on a frame that starts with a source's key. From outside, an entry can only
 * be replaced, which would lose what other CPUs count in it meanwhile.
 */
#define BUILT_FEATURES 0

#include "frame.h"
#include "tabs.h"

SEC("xdp")
int weir_unban(struct xdp_md *context)
{
	struct weir_source *source;
	__u64 key;

	if (!frame_load(context, WEIR_XDP, 0, &key, sizeof(key)))
		return XDP_ABORTED;
	source = find_source(key);
	if (source) {
		*word_of(source, key, WEIR_PACKETS) = WEIR_WORD_UNUSED;
		*word_of(source, key, WEIR_BYTES) = WEIR_WORD_UNUSED;
		source->calm_at &= WEIR_LIFE;
	}
	return XDP_PASS;
}
