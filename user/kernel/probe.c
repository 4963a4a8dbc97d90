#include "kernel/probe.h"

#include "kernel/parts.h"

void engine_set_clock(struct engine *engine, uint64_t now_ns)
{
	__atomic_store_n(&shared_of(engine)->set_now, now_ns, __ATOMIC_RELEASE);
}

void trace_walk(const struct engine *engine, const struct weir_walk *walk, struct trace *trace)
{
	trace->verdict =
	        walk->outcome.verdict == WEIR_UNCOUNTED ? WEIR_PASSED : walk->outcome.verdict;
	trace->wait_ns = walk->wait_ns;
	trace->step_count = 0;
	for (uint32_t i = 0; i < walk->charge_count; i++) {
		const struct weir_charge *charge = &walk->charges[i];
		const struct weir_rule *rule = rule_of_identity(engine, &charge->who);
		const bool is_total = charge->step_flags & WEIR_STEP_TOTAL;

		if (rule && engine->policy->rules[rule->index].verb == WEIR_LIMIT)
			trace->steps[trace->step_count++] = (struct trace_step){
			        rule->index, is_total, is_total ? 0 : charge->key};
	}
}

uint64_t engine_memory(const struct engine *engine)
{
	uint64_t bytes = 0;

	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++)
		bytes += map_memory(&engine->maps[name]);
	return bytes;
}
