#include "kernel/vacate.h"

#include "base/scope.h"
#include "kernel/qdisc.h"

static bool must_go(const struct tenant *tenant, const struct layout *keep)
{
	for (enum post post = 0; keep && post < POSTS; post++)
		if (keep->of[post].holder == tenant)
			return false;
	return tenant->kind != TENANT_FOREIGN;
}

static bool keeps_a_filter(const struct layout *keep)
{
	for (enum post post = 0; keep && post < POSTS; post++)
		if (keep->of[post].seat.kind == SEAT_FILTER)
			return true;
	return false;
}

static bool others_use_clsact(const struct site *site)
{
	for (enum lane lane = 0; lane < LANES; lane++)
		FOR_EACH_TENANT (tenant, &site->lanes[lane])
			if (tenant->kind == TENANT_FOREIGN && tenant->seat.kind == SEAT_FILTER)
				return true;
	return site->has_other_chains;
}

int vacate_clsact(const struct site *site, struct error *error)
{
	SCOPED(site_close) struct site now = {0};

	/* Loading a large policy leaves others time to add a filter. */
	if (site_survey(site->netlink, site->link.index, &now, error))
		return -1;
	if (others_use_clsact(&now))
		return false;
	if (qdisc_delete(site->netlink, site->link.index, TC_H_CLSACT, CLSACT_HANDLE))
		return refused(error, "cannot remove the clsact qdisc: %s", site->netlink->reason);
	return true;
}

int vacate(const struct site *site, const struct layout *keep, bool dry_run, struct error *error)
{
	int filters_gone = false;
	bool found = false;

	/* First, and filters and all: afterwards nothing would tell whose the qdisc was. */
	if (!dry_run && site_owns_clsact(site) && !keeps_a_filter(keep))
		filters_gone = vacate_clsact(site, error);
	if (filters_gone < 0)
		return -1;
	/* XDP last, so that a tc program that works behind it is never left on its own. */
	for (int lane = LANES - 1; lane >= 0; lane--)
		FOR_EACH_TENANT (tenant, &site->lanes[lane]) {
			if (!must_go(tenant, keep))
				continue;
			found = true;
			if (dry_run || (filters_gone && tenant->seat.kind == SEAT_FILTER))
				continue;
			if (seat_swap(site->netlink, site->link.index, &tenant->seat,
			              tenant->program, NO_PROGRAM))
				return refused(error, "cannot remove a program: %s",
				               site->netlink->reason);
		}
	return found;
}
