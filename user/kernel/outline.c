#include "kernel/outline.h"

#include <sys/param.h>

#include "base/scope.h"
#include "kernel/address.h"
#include "kernel/cells.h"

/* Of addresses' high halves, both included. */
struct range {
	uint64_t first;
	uint64_t last;
};

typedef void range_visitor(struct range range, void *context);

static bool covers_every_address(const struct plan_group *group)
{
	return group->span_count == 1 && group->spans[0].target != NO_TARGET &&
	       !group->model->match.filtered;
}

static void visit_group(const struct plan_group *group, enum weir_side side, range_visitor *visit,
                        void *context)
{
	const struct match *match = &group->model->match;

	if (group->span_count == 1 && match->filtered && match->side != side) {
		const uint64_t first = address_of_prefix(&match->filter).high;

		visit((struct range){first, first | ~weir_netmask(match->filter.length).high},
		      context);
	}
	if (group->span_count == 1 || match->side != side)
		return;
	for (uint32_t i = 0; i < group->span_count; i++) {
		const struct plan_span *next = &group->spans[i + 1];
		const uint64_t last =
		        i + 1 < group->span_count ? next->high - !next->low : UINT64_MAX;

		if (group->spans[i].target != NO_TARGET)
			visit((struct range){group->spans[i].high, last}, context);
	}
}

static void widen(struct range range, void *context)
{
	struct range *bounds = context;

	*bounds = (struct range){MIN(bounds->first, range.first), MAX(bounds->last, range.last)};
}

static void shade(struct range range, void *context)
{
	struct weir_sketch *sketch = context;
	const uint64_t last = (range.last - sketch->lowest) >> sketch->shift;

	for (uint64_t part = (range.first - sketch->lowest) >> sketch->shift; part <= last; part++)
		sketch->parts[part / 64] |= 1ULL << part % 64;
}

/* Returns the share of all addresses that it covers. */
static double sketch_side(const struct plan_groups *groups, enum weir_side side,
                          struct weir_sketch *sketch)
{
	struct range bounds = {UINT64_MAX, 0};
	uint32_t shaded = 0;

	for (uint32_t i = 0; i < groups->count; i++)
		visit_group(&groups->at[i], side, widen, &bounds);
	if (bounds.first > bounds.last)
		return 0;
	sketch->lowest = bounds.first;
	while ((bounds.last - bounds.first) >> sketch->shift >= WEIR_SKETCH_PARTS)
		sketch->shift++;
	for (uint32_t i = 0; i < groups->count; i++)
		visit_group(&groups->at[i], side, shade, sketch);
	for (size_t i = 0; i < ARRAY_SIZE(sketch->parts); i++)
		shaded += __builtin_popcountll(sketch->parts[i]);
	return shaded * (double)(1ULL << sketch->shift) / 0x1p64;
}

bool groups_cover_all(const struct plan_groups *groups)
{
	for (uint32_t i = 0; i < groups->count; i++)
		if (covers_every_address(&groups->at[i]) &&
		    selector_matches_all(&groups->at[i].model->match.selector))
			return true;
	return false;
}

bool outline_draw(const struct plan_groups *groups, struct weir_outline *outline)
{
	double share = 0;

	if (groups_cover_all(groups))
		return false;
	for (uint32_t i = 0; i < groups->count; i++)
		if (covers_every_address(&groups->at[i]))
			outline->selectors |= 1ULL << groups->at[i].selector;
	for (int side = 0; side < WEIR_SIDES; side++)
		share += sketch_side(groups, side, &outline->sketches[side]);
	return share < 0.5;
}
