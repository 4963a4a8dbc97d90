#include "kernel/seating.h"

/* Far from the handles that tc hands out, so that nobody's "filter replace" hits one by chance. */
#define ENFORCER_HANDLE 0x77650001
#define DIVERTER_HANDLE 0x77651001

#define FIRST_PRIORITY 1

static bool has_filter(const struct tenants *tenants, uint16_t priority, uint32_t handle)
{
	FOR_EACH_TENANT (tenant, tenants)
		if (tenant->seat.priority == priority && tenant->seat.handle == handle)
			return true;
	return false;
}

/* The first priority from `priority` on that is free, or that weir can share. */
static uint16_t open_priority(const struct tenants *tenants, uint16_t priority)
{
	FOR_EACH_TENANT (tenant, tenants)
		if (tenant->exclusive && tenant->seat.priority == priority)
			priority++;
	return priority;
}

static struct placement new_filter(const struct site *site, enum lane lane, uint16_t priority,
                                   uint32_t handle)
{
	while (has_filter(&site->lanes[lane], priority, handle))
		handle++;
	return (struct placement){.seat = {SEAT_FILTER, lane, priority, handle}};
}

static struct placement in_place_of(const struct tenant *holder)
{
	return (struct placement){holder->seat, holder};
}

/* Whether `tenant`, which may be NULL, would run before a new filter of that priority. */
static bool outruns(const struct tenant *tenant, uint16_t priority)
{
	return tenant && (tenant->seat.kind == SEAT_TCX || tenant->seat.priority < priority);
}

static int go_behind(const struct seating *seating, const struct tenant *foreign,
                     struct layout *layout, struct error *error)
{
	char text[TENANT_TEXT_SIZE];

	layout->note.behind = true;
	if (seating->force)
		return 0;
	return refused(error,
	               "%s would run ahead of weir, and packets that it accepts would escape %s; "
	               "%s, or attach behind it with --force",
	               tenant_describe(foreign, text),
	               layout->needs.delay[WEIR_IN] ? "their limit or delay" : "their limit",
	               foreign->seat.kind == SEAT_TCX ? "remove it"
	                                              : "move it to priority 3 or later");
}

/* A priority of its own, where one will do, lets it come and go while the enforcer stays put. */
static int place_diverter(const struct seating *seating, struct layout *layout, struct error *error)
{
	const struct site *site = seating->site;
	const struct tenants *tenants = &site->lanes[LANE_IN];
	const struct tenant *holder = post_holder(site, POST_DIVERTER);
	const struct tenant *foreign = site_first(site, LANE_IN, TENANT_FOREIGN);
	struct placement *placement = &layout->of[POST_DIVERTER];
	uint16_t priority = open_priority(tenants, FIRST_PRIORITY + 1);

	if (outruns(foreign, priority))
		priority = open_priority(tenants, FIRST_PRIORITY);
	if (holder && (!site_ahead_of(site, holder) || outruns(foreign, priority)))
		*placement = in_place_of(holder);
	else
		*placement = new_filter(site, LANE_IN, priority, DIVERTER_HANDLE);
	return outruns(foreign, priority) ? go_behind(seating, foreign, layout, error) : 0;
}

static bool precedes_diverter(const struct tenant *holder, const struct layout *layout)
{
	const struct placement *diverter = &layout->of[POST_DIVERTER];

	if (holder->seat.lane != LANE_IN || diverter->seat.kind == SEAT_NONE)
		return true;
	return diverter->holder ? holder < diverter->holder
	                        : outruns(holder, diverter->seat.priority);
}

static int place_enforcer(const struct seating *seating, enum post post, struct layout *layout,
                          struct error *error)
{
	const struct site *site = seating->site;
	const enum lane lane = (enum lane)post;
	const struct tenant *holder = post_holder(site, post);
	const struct tenant *foreign = site_first(site, lane, TENANT_FOREIGN);
	const uint16_t priority = open_priority(&site->lanes[lane], FIRST_PRIORITY);
	const bool takes_filters = lane == LANE_IN || !seating->ingress_only;
	const bool may_stay = holder && precedes_diverter(holder, layout);
	struct placement *placement = &layout->of[post];

	if (may_stay && !site_ahead_of(site, holder)) {
		*placement = in_place_of(holder);
	} else if (takes_filters && !outruns(foreign, priority)) {
		*placement = new_filter(site, lane, priority, ENFORCER_HANDLE);
	} else if (site->has_tcx) {
		*placement = (struct placement){.seat = {.kind = SEAT_TCX, .lane = lane}};
	} else if (takes_filters) {
		*placement = may_stay ? in_place_of(holder)
		                      : new_filter(site, lane, priority, ENFORCER_HANDLE);
		return go_behind(seating, foreign, layout, error);
	} else {
		return refused(error,
		               "its \"ingress\" qdisc leaves no hook for \"out\" rules; replace it "
		               "with clsact, which takes the same filters");
	}
	return 0;
}

int seating_place(const struct seating *seating, enum post post, struct layout *layout,
                  struct error *error)
{
	return post == POST_DIVERTER ? place_diverter(seating, layout, error)
	                             : place_enforcer(seating, post, layout, error);
}
