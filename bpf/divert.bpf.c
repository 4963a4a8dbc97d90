/*
 * Picks out the ingress packets that have to wait, for the mirred action of its filter to send to
 * an IFB. The main program cannot do that itself: Linux 6.1 drops what bpf_redirect() sends there.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "shared/role.h"

enum {
	NO_MATCH = 0,
	MATCH = -1
};

SEC("tc")
int weir_divert(struct __sk_buff *skb)
{
	if (skb->cb[WEIR_DIVERT_CB] != WEIR_DIVERT_MAGIC)
		return NO_MATCH;
	skb->cb[WEIR_DIVERT_CB] = 0;
	return MATCH;
}
