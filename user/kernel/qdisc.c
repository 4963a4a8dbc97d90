#include "kernel/qdisc.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"

struct tcmsg *tc_request(union netlink_request *request, uint16_t type, uint16_t flags,
                         unsigned int ifindex, uint32_t parent, uint32_t handle)
{
	struct tcmsg *header = netlink_begin(request, type, flags, sizeof(*header));

	header->tcm_ifindex = (int)ifindex;
	header->tcm_parent = parent;
	header->tcm_handle = handle;
	return header;
}

const struct nlattr *tc_attribute(const struct nlmsghdr *message, uint16_t type)
{
	return netlink_attribute(message, sizeof(struct tcmsg), type);
}

struct listing {
	unsigned int ifindex;
	struct qdiscs *qdiscs;
};

static int list_qdisc(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	const struct listing *listing = context;
	struct qdisc qdisc = {.handle = header->tcm_handle, .parent = header->tcm_parent};

	/* The kernel lists the qdiscs of every device. */
	if ((unsigned int)header->tcm_ifindex != listing->ifindex)
		return 0;
	snprintf(qdisc.kind, sizeof(qdisc.kind), "%s",
	         netlink_text(tc_attribute(message, TCA_KIND)));
	if (strcmp(qdisc.kind, "fq") == 0) {
		const struct nlattr *options = tc_attribute(message, TCA_OPTIONS);

		qdisc.limits.all = netlink_u32(netlink_nested(options, TCA_FQ_PLIMIT));
		qdisc.limits.flow = netlink_u32(netlink_nested(options, TCA_FQ_FLOW_PLIMIT));
	}
	return APPEND(listing->qdiscs, qdisc);
}

int qdiscs_list(struct netlink *netlink, unsigned int ifindex, struct qdiscs *qdiscs,
                struct error *error)
{
	struct listing listing = {ifindex, qdiscs};
	union netlink_request request;

	tc_request(&request, RTM_GETQDISC, NLM_F_DUMP, ifindex, 0, 0);
	if (netlink_ask(netlink, &request, list_qdisc, &listing))
		return refused(error, "cannot list the qdiscs: %s", netlink->reason);
	return 0;
}

void qdiscs_free(struct qdiscs *qdiscs)
{
	free(qdiscs->at);
}

const struct qdisc *qdiscs_under(const struct qdiscs *qdiscs, uint32_t parent)
{
	for (size_t i = 0; i < qdiscs->count; i++)
		if (qdiscs->at[i].parent == parent)
			return &qdiscs->at[i];
	return NULL;
}

int qdisc_add(struct netlink *netlink, unsigned int ifindex, uint32_t parent, uint32_t handle,
              const char *kind)
{
	union netlink_request request;

	tc_request(&request, RTM_NEWQDISC, NLM_F_CREATE | NLM_F_EXCL, ifindex, parent, handle);
	mnl_attr_put_strz(&request.message, TCA_KIND, kind);
	return netlink_ask(netlink, &request, NULL, NULL);
}

int qdisc_delete(struct netlink *netlink, unsigned int ifindex, uint32_t parent, uint32_t handle)
{
	union netlink_request request;

	tc_request(&request, RTM_DELQDISC, 0, ifindex, parent, handle);
	return netlink_ask(netlink, &request, NULL, NULL);
}
