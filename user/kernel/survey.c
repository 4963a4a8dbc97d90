/* Reads a site from the kernel. */
#include "kernel/site.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/tc_act/tc_mirred.h>
#include <string.h>

#include "base/array.h"
#include "base/scope.h"
#include "kernel/qdisc.h"

#define MAX_TCX_PROGRAMS 64
#define MAX_ATTEMPTS 100

/* Beside 0 and -1: a program was replaced between being listed and being opened. */
#define OVERTAKEN 1

static int list_program(struct site *site, enum seat_kind kind, enum lane lane, uint32_t id)
{
	const struct tenant tenant = {
	        .seat = {.kind = kind, .lane = lane}, .program_id = id, .program = NO_PROGRAM};

	return APPEND(&site->lanes[lane], tenant);
}

static int list_tcx(struct site *site, enum lane lane, struct error *error)
{
	__u32 ids[MAX_TCX_PROGRAMS];
	__u32 count = ARRAY_SIZE(ids);
	const int code =
	        bpf_prog_query((int)site->link.index, lane_tcx_type(lane), 0, NULL, ids, &count);

	site->has_tcx = code != -EINVAL;
	if (!site->has_tcx)
		return 0;
	if (code)
		return refused(error, "cannot list the tcx programs: %s", strerror(-code));
	for (__u32 i = 0; i < count; i++)
		if (list_program(site, SEAT_TCX, lane, ids[i]))
			return out_of_memory(error);
	return 0;
}

static unsigned int redirect_target(const struct nlattr *options)
{
	const struct nlattr *action = netlink_nested(netlink_nested(options, TCA_BPF_ACT), 1);
	const struct nlattr *redirect =
	        netlink_nested(netlink_nested(action, TCA_ACT_OPTIONS), TCA_MIRRED_PARMS);

	return redirect ? ((const struct tc_mirred *)mnl_attr_get_payload(redirect))->ifindex : 0;
}

static void read_bpf_filter(const struct nlattr *options, struct tenant *tenant)
{
	tenant->program_id = netlink_u32(netlink_nested(options, TCA_BPF_ID));
	if (strcmp(netlink_text(netlink_nested(options, TCA_BPF_NAME)), DIVERTER_NAME) == 0) {
		tenant->kind = TENANT_DIVERTER;
		tenant->program.divert_to = redirect_target(options);
	}
}

struct listing {
	struct site *site;
	enum lane lane;
};

static int list_filter(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	const struct listing *listing = context;
	struct tenant tenant = {
	        .seat = {SEAT_FILTER, listing->lane, header->tcm_info >> 16, header->tcm_handle},
	        .exclusive = TC_H_MIN(header->tcm_info) != htons(ETH_P_ALL) ||
	                     strcmp(netlink_text(tc_attribute(message, TCA_KIND)), "bpf") != 0,
	        .program = NO_PROGRAM,
	};

	if (netlink_u32(tc_attribute(message, TCA_CHAIN))) {
		listing->site->has_other_chains = true;
		return 0;
	}
	/* Each priority has a heading without a handle, which stands for an exclusive one whole. */
	if (tenant.exclusive != (header->tcm_handle == 0))
		return 0;
	if (!tenant.exclusive)
		read_bpf_filter(tc_attribute(message, TCA_OPTIONS), &tenant);
	return APPEND(&listing->site->lanes[listing->lane], tenant);
}

static int list_filters(struct site *site, enum lane lane, struct error *error)
{
	struct listing listing = {site, lane};
	union netlink_request request;

	tc_request(&request, RTM_GETTFILTER, NLM_F_DUMP, site->link.index, lane_filter_parent(lane),
	           0);
	if (netlink_ask(site->netlink, &request, list_filter, &listing))
		return refused(error, "cannot list the tc filters: %s", site->netlink->reason);
	return 0;
}

static int identify(struct tenant *tenant, struct error *error)
{
	const int fd = bpf_prog_get_fd_by_id(tenant->program_id);
	int ours;

	if (fd == -ENOENT)
		return OVERTAKEN;
	if (fd < 0)
		return refused(error, "cannot open BPF program %u: %s", tenant->program_id,
		               strerror(-fd));
	ours = tenant->kind == TENANT_DIVERTER ? 1 : engine_identify(fd, &tenant->stamp, error);
	if (ours <= 0) {
		close(fd);
		return ours;
	}
	if (tenant->kind == TENANT_FOREIGN)
		tenant->kind = TENANT_ENFORCER;
	tenant->program.fd = fd;
	return 0;
}

/* An `ingress` qdisc, unlike clsact, answers for egress with its ingress filters. */
static void forget_mirrored_filters(struct tenants *egress)
{
	size_t kept = 0;

	FOR_EACH_TENANT (tenant, egress) {
		if (tenant->kind == TENANT_DIVERTER ||
		    (tenant->kind == TENANT_ENFORCER && tenant->stamp.role.direction == WEIR_IN))
			release_fd(&tenant->program.fd);
		else
			egress->at[kept++] = *tenant;
	}
	egress->count = kept;
}

static int survey_lane(struct site *site, enum lane lane, struct error *error)
{
	struct tenants *tenants = &site->lanes[lane];
	int outcome = 0;

	if (lane != LANE_XDP && (list_tcx(site, lane, error) || list_filters(site, lane, error)))
		return -1;
	if (lane == LANE_XDP && site->link.has_xdp &&
	    list_program(site, SEAT_XDP, lane, site->link.native_xdp))
		return out_of_memory(error);
	for (size_t i = 0; i < tenants->count && !outcome; i++)
		if (tenants->at[i].program_id)
			outcome = identify(&tenants->at[i], error);
	if (lane == LANE_OUT)
		forget_mirrored_filters(tenants);
	return outcome;
}

static int survey_once(struct netlink *netlink, unsigned int ifindex, struct site *site,
                       struct error *error)
{
	int outcome = 0;

	site_close(site);
	site->netlink = netlink;
	if (link_by_index(netlink, ifindex, &site->link))
		return refused(error, "cannot read the interface: %s", netlink->reason);
	for (enum lane lane = 0; lane < LANES && !outcome; lane++)
		outcome = survey_lane(site, lane, error);
	return outcome;
}

/* On its way from tc to XDP, a program can be missed in both places. */
static bool moved_to_xdp(const struct site *site)
{
	struct link now;

	return !site_newest(site) && link_by_index(site->netlink, site->link.index, &now) == 0 &&
	       now.native_xdp != site->link.native_xdp;
}

int site_survey(struct netlink *netlink, unsigned int ifindex, struct site *site,
                struct error *error)
{
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		const int outcome = survey_once(netlink, ifindex, site, error);

		if (outcome < 0 || (outcome != OVERTAKEN && !moved_to_xdp(site)))
			return outcome;
	}
	return refused(error, "its programs change faster than they can be read; try again");
}
