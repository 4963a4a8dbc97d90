#include "kernel/commit.h"

#include "base/scope.h"
#include "kernel/change.h"
#include "kernel/shaper.h"

/* `change` lacks only its layout. Returns the reason for the hook, or -1. */
static int lay_out_and_change(struct change change, const struct commit_options *options,
                              struct error *error)
{
	struct layout_options choice = {.force = options->force};
	struct layout layout;
	enum change_outcome outcome;

	change.layout = &layout;
	do {
		if (layout_choose(change.site, change.plan->policy, choice, &layout, error) ||
		    (!change.keep_queues && shaper_check(change.site, &layout.needs, error)))
			return -1;
		outcome = options->dry_run ? CHANGE_DONE : change_make(&change, error);
		choice.xdp_refused = true;
	} while (outcome == CHANGE_XDP_REFUSED && layout.note.reason == REASON_XDP_NATIVE);
	return outcome == CHANGE_DONE ? layout.note.reason : -1;
}

/*
 * A new engine reuses the counters of rules that its predecessor dropped, so no program older than
 * that predecessor may still run. This finishes the change that left one.
 */
static int finish_interrupted(struct site *site, const struct engine *current,
                              struct engine **finished, struct error *error)
{
	SCOPED(plan_free) struct plan plan = {0};
	const struct change change = {site, current, &plan, .keep_queues = true};
	const struct commit_options options = {.force = true};

	if (plan_build(engine_policy(current), &plan, error) ||
	    lay_out_and_change(change, &options, error) < 0 ||
	    site_survey(site->netlink, site->link.index, site, error))
		return failed_in(error,
		                 "cannot finish an interrupted change (\"weir detach\" clears it)");
	if (!site_newest(site))
		return 0;
	return engine_open(site_newest(site)->program.fd, finished, error);
}

int commit_plan(struct site *site, const struct engine *current, const struct plan *plan,
                const struct commit_options *options, struct error *error)
{
	SCOPED(engine_close) struct engine *finished = NULL;

	if (!options->dry_run && site_is_mixed(site)) {
		if (finish_interrupted(site, current, &finished, error))
			return -1;
		current = finished;
	}
	return lay_out_and_change((struct change){site, current, plan, NULL, false}, options,
	                          error);
}
