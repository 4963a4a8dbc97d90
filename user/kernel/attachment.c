#include "kernel/attachment.h"

#include <errno.h>
#include <string.h>

#include "base/scope.h"
#include "kernel/commit.h"
#include "kernel/fault.h"
#include "kernel/host.h"
#include "kernel/ifb.h"
#include "kernel/lock.h"
#include "kernel/shaper.h"
#include "kernel/vacate.h"

struct attachment_hooks {
	struct netlink netlink;
	int lock;
	struct site site;
};

static void hooks_close(struct attachment_hooks *hooks)
{
	site_close(&hooks->site);
	release_fd(&hooks->lock);
	netlink_close(&hooks->netlink);
}

static int find_device(struct netlink *netlink, const char *device, struct link *link,
                       struct error *error)
{
	const int code = link_by_name(netlink, device, link);

	if (code == -ENODEV)
		return refused(error, "no such interface; \"ip link\" lists them");
	return code ? refused(error, "cannot read the interface: %s", netlink->reason) : 0;
}

static int hooks_open(const char *device, enum access access, struct attachment_hooks *hooks,
                      struct error *error)
{
	struct link link;

	*hooks = (struct attachment_hooks){.lock = -1};
	if (host_check(error) || netlink_open(&hooks->netlink, NETLINK_ROUTE, error))
		return -1;
	if (access != ACCESS_READ) {
		hooks->lock = lock_for_change(&hooks->netlink, error);
		if (hooks->lock < 0 ||
		    (access == ACCESS_CHANGE && ifb_remove_orphans(&hooks->netlink, error)))
			return -1;
	}
	if (find_device(&hooks->netlink, device, &link, error) ||
	    site_survey(&hooks->netlink, link.index, &hooks->site, error))
		return failed_in(error, "%s", device);
	return 0;
}

static void set_hook(struct attachment *attachment, enum reason reason)
{
	attachment->hook = reason_hook(reason);
	snprintf(attachment->hook_reason, sizeof(attachment->hook_reason), "%s",
	         reason_words(reason));
}

static int read_site(struct attachment *attachment, struct error *error)
{
	const struct site *site = &attachment->hooks->site;
	const struct tenant *newest = site_newest(site);

	memcpy(attachment->name, site->link.name, sizeof(attachment->name));
	attachment->ifindex = site->link.index;
	attachment->fault[0] = '\0';
	engine_close(&attachment->engine);
	if (!newest)
		return 0;
	set_hook(attachment, note_unpack(newest->stamp.note).reason);
	if (engine_open(newest->program.fd, &attachment->engine, error))
		return -1;
	return fault_find(site, engine_policy(attachment->engine), attachment->fault,
	                  sizeof(attachment->fault), error);
}

/* To a reader, a change that is under way looks like one that was interrupted. */
static int confirm_fault(struct attachment *attachment, struct error *error)
{
	struct attachment_hooks *hooks = attachment->hooks;
	SCOPED_FD int lock = -1;

	if (lock_is_taken(&hooks->netlink, &lock)) {
		attachment->fault[0] = '\0';
		return 0;
	}
	if (site_survey(&hooks->netlink, attachment->ifindex, &hooks->site, error))
		return -1;
	return read_site(attachment, error);
}

int attachment_open(const char *device, enum access access, struct attachment *attachment,
                    struct error *error)
{
	attachment->hooks = malloc(sizeof(*attachment->hooks));
	if (!attachment->hooks)
		return out_of_memory(error);
	if (hooks_open(device, access, attachment->hooks, error))
		return -1;
	if (read_site(attachment, error) ||
	    (access == ACCESS_READ && *attachment->fault && confirm_fault(attachment, error)))
		return failed_in(error, "%s", device);
	return 0;
}

void attachment_close(struct attachment *attachment)
{
	engine_close(&attachment->engine);
	if (attachment->hooks)
		hooks_close(attachment->hooks);
	free(attachment->hooks);
	*attachment = (struct attachment){0};
}

void attachment_unlock(struct attachment *attachment)
{
	release_fd(&attachment->hooks->lock);
	attachment->hooks->lock = -1;
}

static bool has_leftovers(const struct site *site, const struct layout *layout)
{
	struct error ignored;

	return vacate(site, layout, true, &ignored) ||
	       shaper_trim(site, &layout->needs, true, &ignored);
}

bool attachment_is_current(const struct attachment *attachment)
{
	const struct site *site = &attachment->hooks->site;
	struct layout layout;
	struct error ignored; /* the commit that follows meets it again */

	if (!attachment->engine || *attachment->fault || !engine_is_readable(attachment->engine) ||
	    layout_choose(site, engine_policy(attachment->engine), (struct layout_options){0},
	                  &layout, &ignored))
		return false;
	layout.note.made_clsact = note_unpack(site_newest(site)->stamp.note).made_clsact;
	return note_pack(layout.note) == site_newest(site)->stamp.note &&
	       !has_leftovers(site, &layout);
}

/* Generations start again after a detach, but IDs do not. Returns 0 for none. */
static uint32_t newest_id(const struct site *site)
{
	const struct tenant *newest = site_newest(site);

	return newest ? newest->program_id : 0;
}

/* `now` needs site_close() in any case. Returns whether the attachment is outdated, or -1. */
static int survey_again(const struct attachment *attachment, struct site *now, struct error *error)
{
	struct attachment_hooks *hooks = attachment->hooks;
	struct link link;

	if (site_survey(&hooks->netlink, attachment->ifindex, now, error) == 0)
		return newest_id(now) != newest_id(&hooks->site);
	return link_by_index(&hooks->netlink, attachment->ifindex, &link) == -ENODEV ? 1 : -1;
}

int attachment_is_outdated(const struct attachment *attachment, struct error *error)
{
	SCOPED(site_close) struct site now = {0};

	return survey_again(attachment, &now, error);
}

static int find_fault_again(struct attachment *attachment, struct error *error)
{
	SCOPED(site_close) struct site now = {0};
	const int is_outdated = survey_again(attachment, &now, error);

	attachment->fault[0] = '\0';
	if (is_outdated)
		return is_outdated < 0 ? -1 : 0;
	return fault_find(&now, engine_policy(attachment->engine), attachment->fault,
	                  sizeof(attachment->fault), error);
}

int attachment_recheck(struct attachment *attachment, struct error *error)
{
	SCOPED_FD int lock = -1;

	if (find_fault_again(attachment, error))
		return -1;
	if (*attachment->fault && lock_is_taken(&attachment->hooks->netlink, &lock))
		attachment->fault[0] = '\0';
	return *attachment->fault ? find_fault_again(attachment, error) : 0;
}

int attachment_commit(struct attachment *attachment, const struct plan *plan,
                      const struct commit_options *options, struct error *error)
{
	const int reason =
	        commit_plan(&attachment->hooks->site, attachment->engine, plan, options, error);

	if (reason < 0)
		return failed_in(error, "%s", attachment->name);
	set_hook(attachment, reason);
	return 0;
}

int attachment_detach(const char *device, bool dry_run, struct error *error)
{
	SCOPED(hooks_close) struct attachment_hooks hooks;
	const struct needs nothing = {0};
	int programs;
	int queues;

	if (hooks_open(device, access_to_change(dry_run), &hooks, error))
		return -1;
	programs = vacate(&hooks.site, NULL, dry_run, error);
	queues = programs < 0 ? -1 : shaper_trim(&hooks.site, &nothing, dry_run, error);
	return queues < 0 ? failed_in(error, "%s", device) : programs || queues;
}

/* A device that has just been deleted has nothing attached. */
static int is_attached(struct netlink *netlink, const struct link *link, struct error *error)
{
	SCOPED(site_close) struct site site = {0};
	struct link again;

	if (site_survey(netlink, link->index, &site, error) == 0)
		return site_newest(&site) != NULL;
	if (link_by_index(netlink, link->index, &again) == -ENODEV)
		return false;
	return failed_in(error, "%s", link->name);
}

int attachment_each(int (*visit)(const char *device, void *context, struct error *error),
                    void *context, struct error *error)
{
	SCOPED(netlink_close) struct netlink netlink = {0};
	SCOPED(links_free) struct links links = {0};

	if (host_check(error) || netlink_open(&netlink, NETLINK_ROUTE, error) ||
	    links_list(&netlink, NULL, &links, error))
		return -1;
	for (size_t i = 0; i < links.count; i++) {
		const int attached = is_attached(&netlink, &links.at[i], error);

		if (attached < 0 || (attached && visit(links.at[i].name, context, error)))
			return -1;
	}
	return 0;
}
