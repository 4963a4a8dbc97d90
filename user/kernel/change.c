#include "kernel/change.h"

#include <errno.h>
#include <pthread.h>

#include "base/scope.h"
#include "kernel/qdisc.h"
#include "kernel/shaper.h"
#include "kernel/vacate.h"

/* How far a change has come. */
struct progress {
	const struct change *change;
	struct engine *engine;
	struct program programs[POSTS];
	enum post seated[POSTS]; /* in order */
	size_t seated_count;
	bool added_clsact;
	bool xdp_refused;
};

static void progress_close(struct progress *progress)
{
	for (enum post post = 0; post < POSTS; post++)
		release_fd(&progress->programs[post].fd);
	engine_close(&progress->engine);
}

struct loading {
	struct engine *engine;
	struct weir_role role;
	struct program *program;
	pthread_t thread;
	bool has_thread;
	struct error error;
};

static void *load_program(void *argument)
{
	struct loading *loading = argument;

	loading->program->fd = engine_load(loading->engine, loading->role, &loading->error);
	return NULL;
}

/* The verifier takes most of a change's time, so programs go through it side by side. */
static int load_side_by_side(struct loading *loadings, size_t count, struct error *error)
{
	int result = 0;

	for (size_t i = 1; i < count; i++)
		loadings[i].has_thread =
		        pthread_create(&loadings[i].thread, NULL, load_program, &loadings[i]) == 0;
	for (size_t i = 0; i < count; i++) {
		if (loadings[i].has_thread)
			pthread_join(loadings[i].thread, NULL);
		else
			load_program(&loadings[i]);
		if (loadings[i].program->fd < 0) {
			*error = loadings[i].error;
			result = -1;
		}
	}
	return result;
}

static int load(struct progress *progress, struct error *error)
{
	const struct change *change = progress->change;
	const struct engine_options options = {.note = note_pack(change->layout->note)};
	struct loading loadings[POST_DIVERTER];
	size_t count = 0;

	if (engine_create(change->plan, change->previous, &options, &progress->engine, error))
		return -1;
	for (enum post post = 0; post < POST_DIVERTER; post++)
		if (change->layout->of[post].seat.kind != SEAT_NONE)
			loadings[count++] =
			        (struct loading){.engine = progress->engine,
			                         .role = layout_role(change->layout, post),
			                         .program = &progress->programs[post]};
	return load_side_by_side(loadings, count, error);
}

static int prepare_device(struct progress *progress, struct error *error)
{
	const struct change *change = progress->change;
	const struct site *site = change->site;

	if (!change->keep_queues && shaper_provide(site, change->plan, &change->layout->needs,
	                                           &progress->programs[POST_DIVERTER], error))
		return -1;
	if (!change->layout->adds_clsact)
		return 0;
	if (qdisc_add(site->netlink, site->link.index, TC_H_CLSACT, CLSACT_HANDLE, "clsact"))
		return refused(error, "cannot add a clsact qdisc: %s", site->netlink->reason);
	progress->added_clsact = true;
	return 0;
}

static struct program held_program(const struct placement *placement)
{
	return placement->holder ? placement->holder->program : NO_PROGRAM;
}

static int explain_xdp_refusal(const struct site *site, int code, struct error *error)
{
	return refused(error, "the driver refuses native XDP at MTU %u (%s); use \"mode tc\"%s",
	               site->link.mtu, site->netlink->reason,
	               site->link.mtu > 1500 || code == -ERANGE ? ", or lower the MTU" : "");
}

static int seat(struct progress *progress, enum post post, struct error *error)
{
	const struct site *site = progress->change->site;
	const struct placement *placement = &progress->change->layout->of[post];
	int code;

	if (progress->programs[post].fd < 0)
		return 0;
	code = seat_swap(site->netlink, site->link.index, &placement->seat, held_program(placement),
	                 progress->programs[post]);
	if (!code) {
		progress->seated[progress->seated_count++] = post;
		return 0;
	}
	progress->xdp_refused = post == POST_XDP;
	if (progress->xdp_refused)
		return explain_xdp_refusal(site, code, error);
	return refused(error, "cannot attach to tc: %s", site->netlink->reason);
}

/* The hook that has been deciding, or `otherwise` if ingress has no program. */
static enum weir_hook present_hook(const struct site *site, enum weir_hook otherwise)
{
	const struct tenant *in = post_holder(site, POST_IN);

	if (in && in->stamp.role.stage == WEIR_WHOLE)
		return WEIR_TC;
	return post_holder(site, POST_XDP) ? WEIR_XDP : otherwise;
}

static int seat_all(struct progress *progress, struct error *error)
{
	const struct change *change = progress->change;
	const enum weir_hook hook = reason_hook(change->layout->note.reason);
	const enum weir_hook present = present_hook(change->site, hook);
	/* XDP must not leave rules to a program that is not there yet, but one that tc ingress
	 * still depends on cannot give way until XDP has taken over. */
	const bool xdp_first = hook == WEIR_XDP && present == WEIR_TC;

	engine_select_ingress(progress->engine, present);
	if (seat(progress, POST_DIVERTER, error))
		return -1;
	engine_start(progress->engine);
	if ((!xdp_first && seat(progress, POST_IN, error)) || seat(progress, POST_XDP, error))
		return -1;
	engine_select_ingress(progress->engine, hook);
	if (xdp_first && seat(progress, POST_IN, error))
		return -1;
	return seat(progress, POST_OUT, error);
}

/* Failures here go unreported: the first one says more, and the next command mends the rest. */
static void roll_back(struct progress *progress)
{
	const struct change *change = progress->change;
	const struct site *site = change->site;
	const struct needs needs =
	        change->previous ? needs_of(engine_policy(change->previous)) : (struct needs){0};
	struct error ignored;

	for (size_t i = progress->seated_count; i-- > 0;) {
		const enum post post = progress->seated[i];
		const struct placement *placement = &change->layout->of[post];

		/* Before ingress loses the program that took over, and after it has its own back.
		 */
		if (post == POST_XDP || (post == POST_IN && progress->programs[POST_XDP].fd < 0))
			engine_select_ingress(progress->engine, present_hook(site, WEIR_TC));
		seat_swap(site->netlink, site->link.index, &placement->seat,
		          progress->programs[post], held_program(placement));
	}
	if (progress->added_clsact)
		vacate_clsact(site, &ignored);
	shaper_trim(site, &needs, false, &ignored);
}

static int clear_away(const struct change *change, struct error *error)
{
	if (vacate(change->site, change->layout, false, error) < 0 ||
	    shaper_trim(change->site, &change->layout->needs, false, error) < 0)
		return failed_in(error,
		                 "the new policy is in force, but parts of the old one remain");
	return 0;
}

enum change_outcome change_make(const struct change *change, struct error *error)
{
	SCOPED(progress_close) struct progress progress = {.change = change};

	for (enum post post = 0; post < POSTS; post++)
		progress.programs[post] = NO_PROGRAM;
	if (load(&progress, error))
		return CHANGE_FAILED;
	if (prepare_device(&progress, error) || seat_all(&progress, error)) {
		roll_back(&progress);
		return progress.xdp_refused ? CHANGE_XDP_REFUSED : CHANGE_FAILED;
	}
	return clear_away(change, error) ? CHANGE_FAILED : CHANGE_DONE;
}
