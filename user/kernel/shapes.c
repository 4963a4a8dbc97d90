/* Compiles a plan's groups into chains of steps, lookup tables, and each direction's shape. */
#include <string.h>
#include <sys/param.h>

#include "base/scope.h"
#include "kernel/address.h"
#include "kernel/cells.h"
#include "kernel/needs.h"
#include "kernel/outline.h"
#include "kernel/parts.h"

struct compiler {
	struct engine *engine;
	const struct plan *plan;
	struct cells cells;
	uint32_t *chains[WEIR_FAMILIES]; /* by target, its first step */
	uint32_t step_count;
};

/* One group on its way into a shape. */
struct job {
	const struct plan_group *from;
	struct weir_group *to;
	struct weir_shape *shape;
	enum weir_family family;
};

static const uint32_t action_features[] = {
        [WEIR_MARK] = WEIR_USES_MARK,   [WEIR_DSCP] = WEIR_USES_DSCP, [WEIR_ECN] = WEIR_USES_ECN,
        [WEIR_DELAY] = WEIR_USES_DELAY, [WEIR_BAN] = WEIR_USES_BAN,   [WEIR_MONITOR] = 0,
};

static void compiler_free(struct compiler *compiler)
{
	free(compiler->chains[WEIR_IPV4]);
	free(compiler->chains[WEIR_IPV6]);
}

/* An allow or a block, or a limit with a rate for each source, has a step before any totals. */
static bool has_own_step(const struct compiler *compiler, const struct plan_target *target)
{
	const struct rule *rule = &compiler->plan->policy->rules[target->rule];

	return rule->verb != WEIR_LIMIT || has_rate(rule->own);
}

static uint32_t chain_length(const struct compiler *compiler, const struct plan_target *target)
{
	return has_own_step(compiler, target) + target->total_count;
}

/* Numbers the group's chains, and returns the length of the longest. */
static uint32_t lay_out_chains(struct compiler *compiler, const struct job *job)
{
	uint32_t longest = 0;

	for (uint32_t i = 0; i < job->from->span_count; i++) {
		const uint32_t target = job->from->spans[i].target;
		uint32_t length;

		if (target == NO_TARGET || compiler->chains[job->family][target])
			continue;
		length = chain_length(compiler, &compiler->plan->targets[target]);
		compiler->chains[job->family][target] = compiler->step_count;
		compiler->step_count += length;
		longest = MAX(longest, length);
	}
	return longest;
}

static void look_at(const struct job *job, enum weir_side side, uint32_t length)
{
	struct weir_address *netmask = &job->shape->flow.netmask[job->family][side];

	netmask->high |= weir_netmask(length).high;
	netmask->low |= weir_netmask(length).low;
	if (side == WEIR_TO)
		job->shape->features |= WEIR_USES_TO;
	if (length > 64)
		job->shape->features |= WEIR_USES_LONG_PREFIXES;
}

static void lay_out_group(struct compiler *compiler, const struct job *job)
{
	const struct rule *model = job->from->model;
	const struct match *match = &model->match;

	*job->to = (struct weir_group){
	        .selector = 1ULL << job->from->selector,
	        .table = table_lay_out(job->from, job->family, &compiler->cells),
	        .verb = model->verb,
	        .side = match->side,
	};
	look_at(job, match->side, job->from->longest);
	if (match->filtered) {
		job->to->filter = address_of_prefix(&match->filter);
		job->to->filter_mask = weir_netmask(match->filter.length);
		look_at(job, !match->side, match->filter.length);
	}
	job->shape->features |=
	        (match->filtered ? WEIR_USES_FILTERS : 0) |
	        (job->to->table.index_size ? WEIR_USES_TABLES : 0) |
	        (model->verb != WEIR_LIMIT ? WEIR_USES_ALLOW_OR_BLOCK | WEIR_USES_LIGHT_PATH : 0) |
	        (selector_matches_all(&match->selector) ? 0 : WEIR_USES_SELECTORS);
}

static struct job job_at(const struct compiler *compiler, int direction, int family, uint32_t i)
{
	struct weir_shape *shape = &compiler->engine->shapes[direction];

	return (struct job){&compiler->plan->groups[direction][family].at[i],
	                    &shape->groups[family][i], shape, family};
}

static void lay_out_groups(struct compiler *compiler, int direction, int family)
{
	struct weir_shape *shape = &compiler->engine->shapes[direction];
	const uint32_t count = compiler->plan->groups[direction][family].count;
	uint32_t charges = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct job job = job_at(compiler, direction, family, i);
		const uint32_t longest = lay_out_chains(compiler, &job);

		lay_out_group(compiler, &job);
		shape->longest_chain = MAX(shape->longest_chain, longest);
		charges += job.to->verb == WEIR_LIMIT ? longest : 0;
	}
	shape->group_count[family] = count;
	shape->most_groups = MAX(shape->most_groups, count);
	shape->most_charges = MAX(shape->most_charges, MAX(charges, 1));
}

static void fill_group(const struct compiler *compiler, const struct job *job)
{
	const uint32_t *chains = compiler->chains[job->family];
	const uint32_t only = job->from->spans[0].target;

	if (job->to->table.index_size) {
		const uint32_t depth = table_fill(job->from, job->family, chains, &job->to->table,
		                                  &compiler->cells);

		job->shape->search_depth = MAX(job->shape->search_depth, depth);
	} else if (only != NO_TARGET) {
		job->to->step = chains[only];
	}
}

static void write_chain(const struct compiler *compiler, const struct plan_target *target,
                        enum weir_family family, struct weir_step *steps)
{
	const struct engine *engine = compiler->engine;
	const uint32_t own = has_own_step(compiler, target);
	const uint32_t length = own + target->total_count;
	uint32_t chain_flags = WEIR_STEP_DROP_ONLY;

	for (uint32_t i = 0; i < length; i++) {
		const uint32_t index = i < own ? target->rule : target->totals[i - own];
		const struct weir_rule *rule = rule_at(engine, index);
		const uint32_t key_length = i < own ? target->key_length : 0;

		steps[i] = (struct weir_step){
		        .netmask = weir_netmask(key_length),
		        .serial = rule->serial,
		        .scope = weir_scope(engine->ids[index], family, key_length),
		        .flags = (i < own ? 0 : WEIR_STEP_TOTAL) |
		                 (i && index == target->rule ? WEIR_STEP_SAME_RULE : 0) |
		                 (i + 1 == length ? WEIR_STEP_LAST : 0),
		};
		if (action_needs_tc(rule->action))
			chain_flags |= WEIR_STEP_NEEDS_TC;
		if (rule->action != WEIR_DROP && rule->action != WEIR_BAN)
			chain_flags &= ~WEIR_STEP_DROP_ONLY;
	}
	for (uint32_t i = 0; i < length; i++)
		steps[i].flags |= chain_flags;
}

static void fill_family(const struct compiler *compiler, enum weir_family family)
{
	const struct plan *plan = compiler->plan;
	struct weir_step *steps = compiler->engine->maps[WEIR_MAP_STEPS].data;

	for (uint32_t target = 0; target < plan->target_count; target++)
		if (compiler->chains[family][target])
			write_chain(compiler, &plan->targets[target], family,
			            &steps[compiler->chains[family][target]]);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		for (uint32_t i = 0; i < plan->groups[direction][family].count; i++) {
			const struct job job = job_at(compiler, direction, family, i);

			fill_group(compiler, &job);
		}
	}
}

static uint32_t features_of_rule(const struct engine *engine, const struct weir_rule *rule)
{
	uint32_t features = action_features[rule->action];

	for (int kind = 0; kind < WEIR_BUCKET_KINDS; kind++) {
		features |= rule->sole_meters[kind] ? WEIR_USES_LIGHT_PATH : 0;
		for (int unit = 0; unit < WEIR_UNITS; unit++) {
			if (!rule->meters[kind][unit])
				continue;
			features |=
			        unit == WEIR_PACKETS ? WEIR_USES_PACKET_RATES : WEIR_USES_BIT_RATES;
			features |= kind == WEIR_TOTAL ? WEIR_USES_TOTALS : 0;
			if (meter_at(engine, rule->meters[kind][unit])->needs_fine_clock)
				features |= WEIR_USES_FINE_CLOCK;
		}
	}
	return features;
}

static bool all_needs_tc(const struct plan *plan, enum weir_direction direction)
{
	for (uint32_t i = 0; i < plan->policy->count; i++) {
		const struct rule *rule = &plan->policy->rules[i];

		if (rule->match.direction == direction && !action_needs_tc(rule->action.kind))
			return false;
	}
	return groups_cover_all(&plan->groups[direction][WEIR_IPV4]) &&
	       groups_cover_all(&plan->groups[direction][WEIR_IPV6]);
}

static uint32_t features_of_groups(const struct plan *plan, enum weir_direction direction,
                                   struct weir_shape *shape)
{
	bool narrow = true;

	for (int family = 0; family < WEIR_FAMILIES; family++)
		narrow = narrow &&
		         outline_draw(&plan->groups[direction][family], &shape->outlines[family]);
	return (narrow ? WEIR_USES_OUTLINE : 0) |
	       (shape->most_groups > 1 ? WEIR_USES_SEVERAL_GROUPS : 0) |
	       (all_needs_tc(plan, direction) ? WEIR_USES_ONLY_TC : 0);
}

static void finish_shapes(const struct engine *engine, const struct plan *plan,
                          const struct weir_selectors *selectors)
{
	for (uint32_t i = 0; i < engine->policy->count; i++)
		engine->shapes[engine->policy->rules[i].match.direction].features |=
		        features_of_rule(engine, rule_at(engine, i));
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		struct weir_shape *shape = &engine->shapes[direction];

		shape->features |= features_of_groups(plan, direction, shape);
		/* Only the full path leaves a whole account of the packet. */
		if (shape->features & WEIR_USES_TRACE)
			shape->features &=
			        ~(WEIR_USES_OUTLINE | WEIR_USES_LIGHT_PATH | WEIR_USES_ONLY_TC);
		shape->selectors = *selectors;
		shape->first_twin = twin_of(engine, 0);
		shape->bank = engine->stamp.bank;
		shape->newest_serial = shared_of(engine)->last_serial;
		memcpy(shape->identity_seeds, shared_of(engine)->identity_seeds,
		       sizeof(shape->identity_seeds));
	}
}

int shapes_compile(const struct succession *succession, struct error *error)
{
	struct engine *engine = succession->engine;
	const struct plan *plan = succession->plan;
	SCOPED(compiler_free)
	struct compiler compiler = {
	        .engine = engine, .plan = plan, .cells.used = 1, .step_count = 1};
	const struct weir_selectors selectors = selectors_lay_out(plan, &compiler.cells);

	for (int family = 0; family < WEIR_FAMILIES; family++) {
		compiler.chains[family] = calloc(plan->target_count + 1, sizeof(uint32_t));
		if (!compiler.chains[family])
			return out_of_memory(error);
		for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
			lay_out_groups(&compiler, direction, family);
	}
	if (map_create(&engine->maps[WEIR_MAP_STEPS], WEIR_MAP_STEPS, compiler.step_count, error) ||
	    map_create(&engine->maps[WEIR_MAP_CELLS], WEIR_MAP_CELLS, compiler.cells.used, error))
		return -1;
	compiler.cells.at = engine->maps[WEIR_MAP_CELLS].data;
	selectors_fill(plan, &selectors, &compiler.cells);
	for (int family = 0; family < WEIR_FAMILIES; family++)
		fill_family(&compiler, family);
	finish_shapes(engine, plan, &selectors);
	return 0;
}
