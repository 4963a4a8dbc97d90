/* weir's entry points. One path serves XDP, tc ingress and tc egress. */
#pragma once

#include <linux/pkt_cls.h>

#include "act.h"
#include "decide.h"
#include "light.h"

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

WEIR_INLINE bool carry_out(void *context, enum weir_hook hook, const struct weir_cpu *cpu,
                           const struct weir_outcome *outcome)
{
	if (outcome->verdict == WEIR_DROPPED)
		return false;
	if (uses(WEIR_USES_DSCP | WEIR_USES_ECN | WEIR_USES_DELAY) && outcome->effects)
		rewrite_traffic_class(context, hook, &cpu->walk.packet, outcome);
	if (hook == WEIR_TC)
		set_metadata(context, cpu, outcome);
	return true;
}

WEIR_INLINE enum light try_light_path(struct weir_cpu *cpu)
{
	struct weir_shared *shared = shared_state();

	if (unlikely(!shared || stands_aside(shared) ||
	             (stage() == WEIR_BACK && !uses(WEIR_USES_ONLY_TC)) ||
	             (cpu->walk.packet.flags & WEIR_IS_LINK_CONTROL)))
		return LIGHT_STOPPED;
	return BUILT_FEATURES == WEIR_ALL_FEATURES ? walk_lightly_apart(cpu) : walk_lightly(cpu);
}

/* For a packet that no slot has served. Unless the light path decides, decide() does. */
WEIR_INLINE enum light walk_rules(struct weir_cpu *cpu, const struct weir_slot *slot, __u64 flow)
{
	struct weir_walk *walk = &cpu->walk;
	enum light light = LIGHT_STOPPED;
	bool may_be_light = uses(WEIR_USES_LIGHT_PATH);

	walk->flags = walk->prepaid = 0;
	if (slot && !is_still_hot(cpu, slot))
		slot = NULL;
	if (!uses(WEIR_USES_TRACE) && (slot || is_hot(cpu, flow))) {
		walk_as_hot(cpu, flow, slot);
		may_be_light = may_be_light && slot && is_flooders_turn(walk, slot);
	}
	if (may_be_light)
		light = try_light_path(cpu);
	if (light == LIGHT_STOPPED)
		decide(cpu);
	else if (walk->flags & WEIR_WALK_STILL_EMPTY)
		slot_prolong(cpu);
	return light;
}

WEIR_INLINE bool lets_pass(void *context, enum weir_hook hook)
{
	struct weir_cpu *cpu = element(&weir_cpus, bpf_get_smp_processor_id());
	const struct weir_outcome *outcome;
	struct weir_slot *slot;
	enum parsed parsed;
	enum light light;
	__u64 flow;

	if (!cpu)
		return true;
	clock_advance(cpu);
	parsed = parse_frame(context, hook, cpu);
	if (unlikely(parsed != PARSED_IP))
		return decide_without_rules(cpu, parsed == PARSED_MALFORMED);
	if (stage() == WEIR_FRONT && uses(WEIR_USES_ONLY_TC))
		return true;
	if (uses(WEIR_USES_SELECTORS))
		cpu->walk.selectors = match_selectors(&cpu->walk.packet);
	if (uses(WEIR_USES_OUTLINE) && !may_be_governed(&cpu->walk))
		return decide_without_rules(cpu, false);
	flow = flow_of(&cpu->walk);
	slot = unlikely(cpu->walk.packet.flags & WEIR_IS_LINK_CONTROL) ? NULL
	                                                               : slot_find(cpu, flow);
	if (likely(slot && slot_serve(cpu, slot))) {
		outcome = &slot->outcome;
	} else {
		light = walk_rules(cpu, slot, flow);
		if (light != LIGHT_STOPPED)
			return light == LIGHT_PASSED;
		outcome = &cpu->walk.outcome;
	}
	return carry_out(context, hook, cpu, outcome);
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
