#include "kernel/site.h"

#include "base/scope.h"

void site_close(struct site *site)
{
	for (enum lane lane = 0; lane < LANES; lane++) {
		FOR_EACH_TENANT (tenant, &site->lanes[lane])
			release_fd(&tenant->program.fd);
		free(site->lanes[lane].at);
	}
	*site = (struct site){0};
}

const struct tenant *site_first(const struct site *site, enum lane lane, enum tenant_kind kind)
{
	FOR_EACH_TENANT (tenant, &site->lanes[lane])
		if (tenant->kind == kind)
			return tenant;
	return NULL;
}

const struct tenant *site_newest(const struct site *site)
{
	const struct tenant *newest = NULL;

	for (enum lane lane = 0; lane < LANES; lane++)
		FOR_EACH_TENANT (tenant, &site->lanes[lane])
			if (tenant->kind == TENANT_ENFORCER &&
			    (!newest || tenant->stamp.generation > newest->stamp.generation))
				newest = tenant;
	return newest;
}

bool site_is_mixed(const struct site *site)
{
	const struct tenant *newest = site_newest(site);

	for (enum lane lane = 0; newest && lane < LANES; lane++)
		FOR_EACH_TENANT (tenant, &site->lanes[lane])
			if (tenant->kind == TENANT_ENFORCER &&
			    tenant->stamp.generation != newest->stamp.generation)
				return true;
	return false;
}

const struct tenant *site_ahead_of(const struct site *site, const struct tenant *tenant)
{
	const struct tenant *foreign = site_first(site, tenant->seat.lane, TENANT_FOREIGN);

	return foreign && foreign < tenant ? foreign : NULL;
}

const char *tenant_describe(const struct tenant *tenant, char text[TENANT_TEXT_SIZE])
{
	const char *direction = tenant->seat.lane == LANE_OUT ? "egress" : "ingress";

	if (tenant->seat.kind == SEAT_TCX)
		snprintf(text, TENANT_TEXT_SIZE, "tcx %s program %u", direction,
		         tenant->program_id);
	else
		snprintf(text, TENANT_TEXT_SIZE, "the tc %s filter at priority %u", direction,
		         tenant->seat.priority);
	return text;
}
