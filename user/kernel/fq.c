#include "kernel/fq.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/scope.h"

/* How every version of weir knows its own root qdisc: fq, or mq with an fq for each queue. */
#define ROOT_HANDLE 0x77650000U

/* fq's defaults, which stay as the room for traffic that weir does not delay. */
#define DEFAULT_LIMITS ((struct fq_limits){.all = 10000, .flow = 100})
/* About 256 MiB of full frames. */
#define MOST_WAITING 131072.0
#define SMALLEST_PACKET_BITS (8 * 40)

/* Forwarded flows that hash alike wait for each other, and fq's default has only 1,024 values. */
#define FLOW_HASH_MASK ((1U << 20) - 1)
#define FLOW_TREES_LOG 13
#define HORIZON_US ((WEIR_MAX_DELAY_NS + 2 * NS_PER_S) / 1000)

/* How many packets one bucket can keep waiting. */
static double backlog(const struct rate rates[WEIR_UNITS], uint64_t delay_ns)
{
	double packets = 0;

	for (enum weir_unit unit = 0; unit < WEIR_UNITS; unit++) {
		const struct rate *rate = &rates[unit];
		const double size = unit == WEIR_BYTES ? SMALLEST_PACKET_BITS : 1;

		if (rate->amount)
			packets = MAX(packets, 1 + (double)rate->amount / size * (double)delay_ns /
			                                       (double)rate->period_ns);
	}
	return packets;
}

struct fq_limits fq_limits_for(const struct plan *plan, enum weir_direction direction)
{
	struct fq_limits limits = DEFAULT_LIMITS;
	double all = 0;
	double flow = 0;

	for (uint32_t i = 0; i < plan->policy->count; i++) {
		const struct rule *rule = &plan->policy->rules[i];

		if (rule->action.kind == WEIR_DELAY && rule->match.direction == direction) {
			const double own = backlog(rule->own, rule->action.time_ns);
			const double total = backlog(rule->total, rule->action.time_ns);

			all += own * plan->reach[i] + total;
			flow = MAX(flow, own + total);
		}
	}
	limits.all += (uint32_t)MIN(all, MOST_WAITING);
	limits.flow += (uint32_t)MIN(flow, MOST_WAITING);
	return limits;
}

static bool is_ours(const struct qdisc *qdisc)
{
	if (qdisc->parent == TC_H_ROOT)
		return qdisc->handle == ROOT_HANDLE;
	return TC_H_MAJ(qdisc->parent) == ROOT_HANDLE && strcmp(qdisc->kind, "fq") == 0;
}

static const struct qdisc *find_configured(const struct qdiscs *qdiscs)
{
	for (size_t i = 0; i < qdiscs->count; i++) {
		const struct qdisc *qdisc = &qdiscs->at[i];

		if (qdisc->handle && qdisc->parent != TC_H_CLSACT && !is_ours(qdisc))
			return qdisc;
	}
	return NULL;
}

static uint32_t queue_count(const struct link *link)
{
	return MAX(link->queues, 1);
}

static uint32_t queue_parent(const struct link *link, uint32_t queue)
{
	return link->queues > 1 ? TC_H_MAKE(ROOT_HANDLE, queue + 1) : TC_H_ROOT;
}

static const struct qdisc *find_ours(const struct qdiscs *qdiscs, uint32_t parent)
{
	const struct qdisc *qdisc = qdiscs_under(qdiscs, parent);

	return qdisc && qdisc->handle && is_ours(qdisc) ? qdisc : NULL;
}

static struct nlattr *begin_fq(union netlink_request *request, const struct link *link,
                               uint32_t parent, bool create)
{
	tc_request(request, RTM_NEWQDISC, create ? NLM_F_CREATE | NLM_F_EXCL : 0, link->index,
	           parent, parent == TC_H_ROOT ? ROOT_HANDLE : 0);
	mnl_attr_put_strz(&request->message, TCA_KIND, "fq");
	return mnl_attr_nest_start(&request->message, TCA_OPTIONS);
}

static int no_fq(struct error *error)
{
	return refused(error, "this kernel has no fq qdisc, which \"delay\" needs; boot one with "
	                      "CONFIG_NET_SCH_FQ, or use \"drop\"");
}

/* Asks for an fq that cannot be: the kernel looks for the kind before it reads the options. */
int fq_check_kernel(struct netlink *netlink, const struct link *link, struct error *error)
{
	union netlink_request request;
	struct nlattr *options = begin_fq(&request, link, TC_H_ROOT, true);

	mnl_attr_put_u32(&request.message, TCA_FQ_BUCKETS_LOG, 0);
	mnl_attr_nest_end(&request.message, options);
	return netlink_ask(netlink, &request, NULL, NULL) == -ENOENT ? no_fq(error) : 0;
}

int fq_check_device(struct netlink *netlink, const struct link *link, struct error *error)
{
	SCOPED(qdiscs_free) struct qdiscs qdiscs = {0};
	const struct qdisc *configured;

	if (qdiscs_list(netlink, link->index, &qdiscs, error))
		return -1;
	configured = find_configured(&qdiscs);
	if (!configured)
		return 0;
	return refused(error,
	               "\"delay\" needs an fq qdisc of weir's own, and %s %x: is configured there; "
	               "remove it with \"tc qdisc del dev %s root\", or use \"drop\"",
	               configured->kind, configured->handle >> 16, link->name);
}

static int install_queue(struct netlink *netlink, const struct link *link, uint32_t parent,
                         const struct qdisc *present, struct fq_limits limits)
{
	const struct fq_limits had = present ? present->limits : (struct fq_limits){0};
	union netlink_request request;
	struct nlmsghdr *message = &request.message;
	struct nlattr *options = begin_fq(&request, link, parent, !present);

	if (had.all >= limits.all && had.flow >= limits.flow)
		return 0;
	mnl_attr_put_u32(message, TCA_FQ_PLIMIT, MAX(limits.all, had.all));
	mnl_attr_put_u32(message, TCA_FQ_FLOW_PLIMIT, MAX(limits.flow, had.flow));
	mnl_attr_put_u32(message, TCA_FQ_ORPHAN_MASK, FLOW_HASH_MASK);
	mnl_attr_put_u32(message, TCA_FQ_BUCKETS_LOG, FLOW_TREES_LOG);
	mnl_attr_put_u32(message, TCA_FQ_HORIZON, HORIZON_US);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, &request, NULL, NULL);
}

int fq_install(struct netlink *netlink, const struct link *link, struct fq_limits limits,
               struct error *error)
{
	SCOPED(qdiscs_free) struct qdiscs qdiscs = {0};
	int code = 0;

	if (qdiscs_list(netlink, link->index, &qdiscs, error))
		return -1;
	if (link->queues > 1 && !find_ours(&qdiscs, TC_H_ROOT))
		code = qdisc_add(netlink, link->index, TC_H_ROOT, ROOT_HANDLE, "mq");
	for (uint32_t queue = 0; queue < queue_count(link) && !code; queue++) {
		const uint32_t parent = queue_parent(link, queue);

		code = install_queue(netlink, link, parent, find_ours(&qdiscs, parent), limits);
	}
	if (code == -ENOENT)
		return no_fq(error);
	return code ? refused(error, "cannot set up fq on %s: %s", link->name, netlink->reason) : 0;
}

int fq_is_installed(struct netlink *netlink, const struct link *link, struct error *error)
{
	SCOPED(qdiscs_free) struct qdiscs qdiscs = {0};

	if (qdiscs_list(netlink, link->index, &qdiscs, error))
		return -1;
	for (uint32_t queue = 0; queue < queue_count(link); queue++)
		if (!find_ours(&qdiscs, queue_parent(link, queue)))
			return false;
	return true;
}

int fq_remove(struct netlink *netlink, const struct link *link, bool dry_run, struct error *error)
{
	SCOPED(qdiscs_free) struct qdiscs qdiscs = {0};

	if (qdiscs_list(netlink, link->index, &qdiscs, error))
		return -1;
	/* Someone's qdisc below weir's mq would go with it. */
	if (!find_ours(&qdiscs, TC_H_ROOT) || find_configured(&qdiscs))
		return false;
	if (!dry_run && qdisc_delete(netlink, link->index, TC_H_ROOT, ROOT_HANDLE))
		return refused(error, "cannot remove weir's fq: %s", netlink->reason);
	return true;
}
