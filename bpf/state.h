/* The maps and the policy's shape, as the program sees them. The loader sizes and fills them. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "shared/maps.h"

/*
 * The verifier checks a global function once, whatever its callers hold, so large policies load
 * quickly. It takes their pointers for possibly NULL. A call costs several ns, so the paths that
 * most packets take are inlined instead.
 */
#define GLOBAL __attribute__((noinline))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define READ_ONCE(place) (*(const volatile __typeof__(place) *)&(place))

#define ARRAY_OF(value_type)                                                                       \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_ARRAY);                                                  \
		__uint(key_size, sizeof(__u32));                                                   \
		__uint(value_size, sizeof(value_type));                                            \
	}

ARRAY_OF(struct weir_shared) weir_shared SEC(".maps");
ARRAY_OF(struct weir_cpu) weir_cpus SEC(".maps");
ARRAY_OF(struct weir_rule_state) weir_many SEC(".maps");
ARRAY_OF(__u64) weir_presence SEC(".maps");
ARRAY_OF(struct weir_tab_line) weir_tabs SEC(".maps");
ARRAY_OF(struct weir_rule) weir_rules SEC(".maps");
ARRAY_OF(struct weir_meter) weir_meters SEC(".maps");
ARRAY_OF(struct weir_step) weir_steps SEC(".maps");
ARRAY_OF(__u64) weir_cells SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u64);
	__type(value, struct weir_source);
} weir_sources SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__type(value, __u64);
} weir_queue SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} weir_events SEC(".maps");

const volatile struct weir_shape shape;

WEIR_INLINE bool is_built_for(__u32 features)
{
	return features & BUILT_FEATURES;
}

WEIR_INLINE bool uses(__u32 features)
{
	return is_built_for(features) && (shape.features & features & BUILT_FEATURES);
}

WEIR_INLINE __u32 most_groups(void)
{
	return is_built_for(WEIR_USES_SEVERAL_GROUPS) ? shape.most_groups : 1;
}

WEIR_INLINE __u32 most_charges(void)
{
	return is_built_for(WEIR_USES_SEVERAL_GROUPS | WEIR_USES_TOTALS) ? shape.most_charges : 1;
}

WEIR_INLINE __u32 longest_chain(void)
{
	return is_built_for(WEIR_USES_TOTALS) ? shape.longest_chain : 1;
}

WEIR_INLINE enum weir_stage stage(void)
{
	return is_built_for(WEIR_USES_STAGES) ? shape.role.stage : WEIR_WHOLE;
}

WEIR_INLINE bool uses_unit(enum weir_unit unit)
{
	return uses(unit == WEIR_PACKETS ? WEIR_USES_PACKET_RATES : WEIR_USES_BIT_RATES);
}

WEIR_INLINE void *element(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

WEIR_INLINE __u64 cell(__u32 index)
{
	const __u64 *found = element(&weir_cells, index);

	return found ? *found : 0;
}

WEIR_INLINE struct weir_shared *shared_state(void)
{
	return element(&weir_shared, 0);
}

/* Hides what the compiler knows of a value, so that it keeps a check that the verifier needs. */
WEIR_INLINE __u64 opaque(__u64 value)
{
	barrier_var(value);
	return value;
}

/* Likewise keeps an offset from being added to a pointer before it is checked for NULL. */
#define checked(pointer)                                                                           \
	({                                                                                         \
		barrier_var(pointer);                                                              \
		pointer;                                                                           \
	})

/* A bounds check that stays ahead of the indexing, and on the same register. */
WEIR_INLINE bool is_below(__u64 *index, __u64 end)
{
	*index = opaque(*index);
	if (unlikely(*index >= end))
		return false;
	*index = opaque(*index);
	return true;
}

WEIR_INLINE struct weir_rule_state *rule_state(struct weir_shared *shared, __u64 rule)
{
	return is_below(&rule, WEIR_FEW_RULES) ? &shared->rules[rule] : element(&weir_many, rule);
}

WEIR_INLINE struct weir_charge *charge_at(struct weir_cpu *cpu, __u64 index)
{
	if (!is_built_for(WEIR_USES_SEVERAL_GROUPS | WEIR_USES_TOTALS))
		return cpu->walk.charges;
	return &cpu->walk.charges[opaque(index) % WEIR_CHARGE_ROOM];
}

WEIR_INLINE struct weir_source *find_source(__u64 key)
{
	return bpf_map_lookup_elem(&weir_sources, &key);
}

WEIR_INLINE const struct weir_rule *rule_of(const struct weir_identity *who)
{
	return element(&weir_rules, weir_scope_rule(who->scope));
}

WEIR_INLINE struct weir_rule_state *state_of(const struct weir_identity *who)
{
	struct weir_shared *shared = shared_state();

	return shared ? rule_state(shared, weir_scope_rule(who->scope)) : NULL;
}
