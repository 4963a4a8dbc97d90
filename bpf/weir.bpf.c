/* weir's entry points. One path serves XDP, tc ingress and tc egress. */
#include <linux/pkt_cls.h>

#include "act.h"
#include "decide.h"

WEIR_INLINE int parse_deep(void *context, enum weir_hook hook, struct weir_cpu *cpu)
{
	const struct frame frame = frame_open(context, hook, true);
	return cpu ? parse(&frame, &cpu->walk.packet) : PARSED_OTHER;
}

GLOBAL int parse_deep_xdp(struct xdp_md *context, struct weir_cpu *cpu)
{
	return parse_deep(context, WEIR_XDP, cpu);
}

GLOBAL int parse_deep_tc(struct __sk_buff *context, struct weir_cpu *cpu)
{
	return parse_deep(context, WEIR_TC, cpu);
}

WEIR_INLINE enum parsed parse_frame(void *context, enum weir_hook hook, struct weir_cpu *cpu)
{
	const struct frame frame = frame_open(context, hook, false);

	if (likely(parse(&frame, &cpu->walk.packet) == PARSED_IP))
		return PARSED_IP;
	return hook == WEIR_XDP ? parse_deep_xdp(context, cpu) : parse_deep_tc(context, cpu);
}

WEIR_INLINE const struct weir_outcome *find_outcome(void *context, enum weir_hook hook,
                                                    struct weir_cpu *cpu)
{
	const enum parsed parsed = parse_frame(context, hook, cpu);
	struct weir_walk *walk = &cpu->walk;
	struct weir_slot *slot;
	__u64 flow;

	if (unlikely(parsed != PARSED_IP)) {
		decide_without_rules(cpu, parsed == PARSED_MALFORMED);
		return &walk->outcome;
	}
	flow = flow_of(walk);
	slot = unlikely(walk->packet.flags & WEIR_IS_LINK_CONTROL) ? NULL : slot_find(cpu, flow);
	if (likely(slot && slot_serve(cpu, slot)))
		return &slot->outcome;
	walk->flow = flow;
	if (uses(WEIR_USES_NARROW_RULES) && !slot && !may_be_governed(walk))
		decide_without_rules(cpu, false);
	else
		decide(cpu, slot);
	return &walk->outcome;
}

WEIR_INLINE bool lets_pass(void *context, enum weir_hook hook)
{
	struct weir_cpu *cpu = element(&weir_cpus, bpf_get_smp_processor_id());
	const struct weir_outcome *outcome;

	if (!cpu)
		return true;
	clock_advance(cpu);
	outcome = find_outcome(context, hook, cpu);
	if (outcome->verdict == WEIR_DROPPED)
		return false;
	if (uses(WEIR_USES_DSCP | WEIR_USES_ECN | WEIR_USES_DELAY) && outcome->effects)
		rewrite_traffic_class(context, hook, &cpu->walk.packet, outcome);
	if (hook == WEIR_TC)
		set_metadata(context, cpu, outcome);
	return true;
}

SEC("xdp.frags")
int weir_xdp(struct xdp_md *context)
{
	return lets_pass(context, WEIR_XDP) ? XDP_PASS : XDP_DROP;
}

/* TC_ACT_OK would keep the packet from other filters. */
SEC("tc")
int weir_tc(struct __sk_buff *context)
{
	return lets_pass(context, WEIR_TC) ? TC_ACT_UNSPEC : TC_ACT_SHOT;
}

/*
 * Run by `weir unban`, on a frame that starts with a source's key. From outside, an entry can only
 * be replaced, which would lose what other CPUs count in it meanwhile.
 */
SEC("xdp")
int weir_unban(struct xdp_md *context)
{
	struct weir_source *source;
	__u64 key;

	if (!frame_load(context, WEIR_XDP, 0, &key, sizeof(key)))
		return XDP_ABORTED;
	source = find_source(key);
	if (source) {
		source->words[WEIR_PACKETS] = source->words[WEIR_BYTES] = WEIR_WORD_UNUSED;
		source->calm_at = 0;
	}
	return XDP_PASS;
}
