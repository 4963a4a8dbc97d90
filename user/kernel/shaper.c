#include "kernel/shaper.h"

#include <fcntl.h>
#include <string.h>

#include "divert.skel.h"
#include "kernel/fq.h"
#include "kernel/ifb.h"

int shaper_check(const struct site *site, const struct needs *needs, struct error *error)
{
	struct link ifb;
	int found;

	if (!needs->delay[WEIR_IN] && !needs->delay[WEIR_OUT])
		return 0;
	if (fq_check_kernel(site->netlink, &site->link, error) ||
	    (needs->delay[WEIR_OUT] && fq_check_device(site->netlink, &site->link, error)))
		return -1;
	found = needs->delay[WEIR_IN] ? ifb_find(site->netlink, site->link.index, &ifb, error) : 0;
	return found > 0 ? fq_check_device(site->netlink, &ifb, error) : found;
}

static int load_diverter(struct error *error)
{
	struct divert_bpf *skeleton = divert_bpf__open_and_load();
	const int fd =
	        skeleton ? fcntl(bpf_program__fd(skeleton->progs.weir_divert), F_DUPFD_CLOEXEC, 0)
	                 : -1;

	if (fd < 0)
		error_set(error, STATUS_REFUSED, "cannot load the filter for \"delay\": %s",
		          strerror(errno));
	divert_bpf__destroy(skeleton);
	return fd;
}

int shaper_provide(const struct site *site, const struct plan *plan, const struct needs *needs,
                   struct program *diverter, struct error *error)
{
	struct link ifb;

	if (needs->delay[WEIR_OUT] &&
	    fq_install(site->netlink, &site->link, fq_limits_for(plan, WEIR_OUT), error))
		return -1;
	if (!needs->delay[WEIR_IN])
		return 0;
	if (ifb_provide(site->netlink, site->link.index, &ifb, error) ||
	    fq_install(site->netlink, &ifb, fq_limits_for(plan, WEIR_IN), error))
		return -1;
	*diverter = (struct program){load_diverter(error), ifb.index};
	return diverter->fd < 0 ? -1 : 0;
}

int shaper_trim(const struct site *site, const struct needs *needs, bool dry_run,
                struct error *error)
{
	int fq = 0;
	int ifb = 0;

	if (!needs->delay[WEIR_OUT])
		fq = fq_remove(site->netlink, &site->link, dry_run, error);
	if (!needs->delay[WEIR_IN] && fq >= 0)
		ifb = ifb_remove(site->netlink, site->link.index, dry_run, error);
	return fq < 0 || ifb < 0 ? -1 : fq || ifb;
}

int shaper_is_intact(const struct site *site, enum weir_direction direction, struct error *error)
{
	const struct tenant *diverter = site_first(site, LANE_IN, TENANT_DIVERTER);
	struct link ifb;
	int found;

	if (direction == WEIR_OUT)
		return fq_is_installed(site->netlink, &site->link, error);
	found = ifb_find(site->netlink, site->link.index, &ifb, error);
	if (found <= 0)
		return found;
	if (!ifb.up || !diverter || diverter->program.divert_to != ifb.index)
		return false;
	return fq_is_installed(site->netlink, &ifb, error);
}
