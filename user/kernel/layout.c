#include "kernel/layout.h"

#include <linux/if_arp.h>
#include <string.h>

#include "base/scope.h"
#include "kernel/qdisc.h"
#include "kernel/seating.h"

bool post_is_needed(enum post post, const struct needs *needs, enum weir_hook hook)
{
	switch (post) {
	case POST_XDP:
		return hook == WEIR_XDP;
	case POST_IN:
		return hook == WEIR_TC || needs->ingress_skb;
	case POST_OUT:
		return needs->egress;
	default:
		return needs->delay[WEIR_IN];
	}
}

const struct tenant *post_holder(const struct site *site, enum post post)
{
	if (post == POST_DIVERTER)
		return site_first(site, LANE_IN, TENANT_DIVERTER);
	return site_first(site, (enum lane)post, TENANT_ENFORCER);
}

struct weir_role layout_role(const struct layout *layout, enum post post)
{
	struct weir_role role = {
	        .hook = post == POST_XDP ? WEIR_XDP : WEIR_TC,
	        .direction = post == POST_OUT ? WEIR_OUT : WEIR_IN,
	        .raw_ip = layout->raw_ip,
	};

	if (post != POST_OUT && layout->of[POST_XDP].seat.kind && layout->of[POST_IN].seat.kind)
		role.stage = post == POST_XDP ? WEIR_FRONT : WEIR_BACK;
	return role;
}

/* Once weir's last filter has gone, a clsact that is there may be a new one of someone else's. */
bool site_owns_clsact(const struct site *site)
{
	bool made = false;
	bool used = false;

	for (enum lane lane = 0; lane < LANES; lane++)
		FOR_EACH_TENANT (tenant, &site->lanes[lane]) {
			made |= tenant->kind == TENANT_ENFORCER &&
			        note_unpack(tenant->stamp.note).made_clsact;
			used |= tenant->kind != TENANT_FOREIGN && tenant->seat.kind == SEAT_FILTER;
		}
	return made && used;
}

static enum reason automatic_reason(const struct site *site, bool xdp_refused)
{
	const struct link *link = &site->link;

	if (link->type != ARPHRD_ETHER)
		return REASON_TC_NOT_ETHERNET;
	/* A bond hands the program to the drivers of its members. */
	if (*link->kind && strcmp(link->kind, "bond") != 0)
		return REASON_TC_VIRTUAL;
	if (site_first(site, LANE_XDP, TENANT_FOREIGN))
		return REASON_TC_XDP_TAKEN;
	return xdp_refused ? REASON_TC_XDP_REFUSED : REASON_XDP_NATIVE;
}

static int choose_reason(const struct site *site, enum mode mode, bool xdp_refused,
                         struct error *error)
{
	if (mode == MODE_AUTO)
		return (int)automatic_reason(site, xdp_refused);
	if (mode == MODE_TC)
		return REASON_TC_ASKED;
	if (site->link.type != ARPHRD_ETHER)
		return refused(error, "%s; use \"mode tc\"", reason_words(REASON_TC_NOT_ETHERNET));
	if (site_first(site, LANE_XDP, TENANT_FOREIGN))
		return refused(error, "%s; use \"mode tc\", which runs behind it",
		               reason_words(REASON_TC_XDP_TAKEN));
	return REASON_XDP_ASKED;
}

static int place_in_tc(const struct site *site, bool force, struct layout *layout,
                       struct error *error)
{
	SCOPED(qdiscs_free) struct qdiscs qdiscs = {0};
	struct seating seating = {.site = site, .force = force};
	const struct qdisc *clsact;

	if (qdiscs_list(site->netlink, site->link.index, &qdiscs, error))
		return -1;
	clsact = qdiscs_under(&qdiscs, TC_H_CLSACT);
	seating.ingress_only = clsact && strcmp(clsact->kind, "clsact") != 0;
	/* Downwards, since the ingress program's seat depends on the diverter's. */
	for (enum post post = POST_DIVERTER; post > POST_XDP; post--) {
		if (!post_is_needed(post, &layout->needs, reason_hook(layout->note.reason)))
			continue;
		if (seating_place(&seating, post, layout, error))
			return -1;
		layout->adds_clsact |= !clsact && layout->of[post].seat.kind == SEAT_FILTER;
	}
	layout->note.made_clsact = layout->adds_clsact || site_owns_clsact(site);
	return 0;
}

int layout_choose(const struct site *site, const struct policy *policy,
                  struct layout_options options, struct layout *layout, struct error *error)
{
	const struct tenant *newest = site_newest(site);
	const struct note past = note_unpack(newest ? newest->stamp.note : 0);
	const int raw_ip = link_is_raw_ip(&site->link, error);
	int reason;

	if (raw_ip < 0)
		return -1;
	/* A driver is asked once: trying can reset the link, and doubles the work. */
	reason = choose_reason(site, policy->settings.mode,
	                       options.xdp_refused || past.reason == REASON_TC_XDP_REFUSED, error);
	if (reason < 0)
		return -1;
	*layout = (struct layout){
	        .needs = needs_of(policy),
	        .note = {.reason = reason, .release = note_this_release()},
	        .raw_ip = raw_ip,
	};
	if (reason_hook(reason) == WEIR_XDP)
		layout->of[POST_XDP] = (struct placement){{.kind = SEAT_XDP, .lane = LANE_XDP},
		                                          post_holder(site, POST_XDP)};
	return place_in_tc(site, options.force || past.behind, layout, error);
}
