#include "kernel/seat.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/tc_act/tc_mirred.h>

#include "kernel/qdisc.h"

/* These came with Linux 6.6, and so after the oldest headers that weir builds with. */
#define TCX_TYPE_INGRESS 46
#define TCX_TYPE_EGRESS 47
#define TCX_GO_FIRST (1U << 3)

uint32_t lane_filter_parent(enum lane lane)
{
	return TC_H_MAKE(TC_H_CLSACT, lane == LANE_IN ? TC_H_MIN_INGRESS : TC_H_MIN_EGRESS);
}

int lane_tcx_type(enum lane lane)
{
	return lane == LANE_IN ? TCX_TYPE_INGRESS : TCX_TYPE_EGRESS;
}

/* libbpf can do this too, but keeps the driver's reason for a refusal to its log. */
static int swap_xdp(struct netlink *netlink, unsigned int ifindex, int old, int new)
{
	union netlink_request request;
	struct nlmsghdr *message = &request.message;
	struct nlattr *xdp;

	link_request(&request, RTM_SETLINK, 0, ifindex);
	xdp = mnl_attr_nest_start(message, IFLA_XDP);
	mnl_attr_put_u32(message, IFLA_XDP_FLAGS, XDP_FLAGS_DRV_MODE | XDP_FLAGS_REPLACE);
	mnl_attr_put_u32(message, IFLA_XDP_EXPECTED_FD, old);
	mnl_attr_put_u32(message, IFLA_XDP_FD, new);
	mnl_attr_nest_end(message, xdp);
	return netlink_ask(netlink, &request, NULL, NULL);
}

static int swap_tcx(unsigned int ifindex, enum lane lane, int old, int new)
{
	LIBBPF_OPTS(bpf_prog_attach_opts, first, .flags = TCX_GO_FIRST);
	LIBBPF_OPTS(bpf_prog_attach_opts, in_place, .flags = BPF_F_REPLACE, .replace_prog_fd = old);

	if (new < 0)
		return bpf_prog_detach2(old, (int)ifindex, lane_tcx_type(lane));
	return bpf_prog_attach_opts(new, (int)ifindex, lane_tcx_type(lane),
	                            old < 0 ? &first : &in_place);
}

static void put_redirect(struct nlmsghdr *message, unsigned int ifindex)
{
	const struct tc_mirred redirect = {
	        .action = TC_ACT_STOLEN, .eaction = TCA_EGRESS_REDIR, .ifindex = ifindex};
	struct nlattr *actions = mnl_attr_nest_start(message, TCA_BPF_ACT);
	struct nlattr *first = mnl_attr_nest_start(message, 1);
	struct nlattr *options;

	mnl_attr_put_strz(message, TCA_ACT_KIND, "mirred");
	options = mnl_attr_nest_start(message, TCA_ACT_OPTIONS);
	mnl_attr_put(message, TCA_MIRRED_PARMS, sizeof(redirect), &redirect);
	mnl_attr_nest_end(message, options);
	mnl_attr_nest_end(message, first);
	mnl_attr_nest_end(message, actions);
}

static void put_filter_options(struct nlmsghdr *message, struct program program)
{
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	mnl_attr_put_u32(message, TCA_BPF_FD, program.fd);
	mnl_attr_put_strz(message, TCA_BPF_NAME, program.divert_to ? DIVERTER_NAME : "weir");
	if (program.divert_to)
		put_redirect(message, program.divert_to);
	else
		mnl_attr_put_u32(message, TCA_BPF_FLAGS, TCA_BPF_FLAG_ACT_DIRECT);
	mnl_attr_nest_end(message, options);
}

static int swap_filter(struct netlink *netlink, unsigned int ifindex, const struct seat *seat,
                       int old, struct program new)
{
	union netlink_request request;
	struct tcmsg *header = tc_request(&request, new.fd < 0 ? RTM_DELTFILTER : RTM_NEWTFILTER,
	                                  old < 0 ? NLM_F_CREATE | NLM_F_EXCL : 0, ifindex,
	                                  lane_filter_parent(seat->lane), seat->handle);

	header->tcm_info = TC_H_MAKE((uint32_t)seat->priority << 16, htons(ETH_P_ALL));
	mnl_attr_put_strz(&request.message, TCA_KIND, "bpf");
	if (new.fd >= 0)
		put_filter_options(&request.message, new);
	return netlink_ask(netlink, &request, NULL, NULL);
}

int seat_swap(struct netlink *netlink, unsigned int ifindex, const struct seat *seat,
              struct program old, struct program new)
{
	int code;

	if (seat->kind == SEAT_XDP)
		return swap_xdp(netlink, ifindex, old.fd, new.fd);
	if (seat->kind == SEAT_FILTER)
		return swap_filter(netlink, ifindex, seat, old.fd, new);
	code = swap_tcx(ifindex, seat->lane, old.fd, new.fd);
	return code ? netlink_fail(netlink, code, "") : 0;
}
