/* One view of a frame for XDP and tc. Once inlined, `hook` and `deep` are constants. */
#pragma once

#include "state.h"

struct frame {
	void *context;
	enum weir_hook hook;
	/* Reads through helpers, which reach every buffer, and not only the first and directly. */
	bool deep;
	const void *data;
	const void *data_end;
	__u32 length;
};

WEIR_INLINE struct frame frame_open(void *context, enum weir_hook hook, bool deep)
{
	const struct __sk_buff *skb = context;
	const struct xdp_md *xdp = context;
	struct frame frame = {.context = context, .hook = hook, .deep = deep};

	if (!deep) {
		// NOLINTBEGIN(performance-no-int-to-ptr): the verifier makes pointers of these
		frame.data = (void *)(long)(hook == WEIR_XDP ? xdp->data : skb->data);
		frame.data_end = (void *)(long)(hook == WEIR_XDP ? xdp->data_end : skb->data_end);
		// NOLINTEND(performance-no-int-to-ptr)
	}
	if (hook == WEIR_TC)
		frame.length = skb->len;
	else
		frame.length = deep ? bpf_xdp_get_buff_len(context) : frame.data_end - frame.data;
	return frame;
}

WEIR_INLINE bool frame_load(void *context, enum weir_hook hook, __u32 offset, void *to, __u32 size)
{
	if (hook == WEIR_XDP)
		return bpf_xdp_load_bytes(context, offset, to, size) == 0;
	return bpf_skb_load_bytes(context, offset, to, size) == 0;
}

/* A direct write would have the kernel unclone every packet, not just those that change. */
WEIR_INLINE void frame_store(void *context, enum weir_hook hook, __u32 offset, void *from,
                             __u32 size, __u64 skb_flags)
{
	if (hook == WEIR_XDP)
		bpf_xdp_store_bytes(context, offset, from, size);
	else
		bpf_skb_store_bytes(context, offset, from, size, skb_flags);
}

/* Returns the bytes at `offset`, in place or in `copy`, or NULL if they are out of reach. */
WEIR_INLINE const void *frame_peek(const struct frame *frame, __u32 offset, void *copy, __u32 size)
{
	const void *place = frame->data + offset;

	if (frame->deep)
		return frame_load(frame->context, frame->hook, offset, copy, size) ? copy : NULL;
	if (unlikely(place + size > frame->data_end))
		return NULL;
	__builtin_assume(place != NULL);
	return place;
}
