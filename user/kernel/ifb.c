#include "kernel/ifb.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "base/scope.h"

/* Followed by the owner's index, which outlasts a change of name. */
#define NAME_PREFIX "weir-"

static const char *name_for(unsigned int owner, char name[IF_NAMESIZE])
{
	snprintf(name, IF_NAMESIZE, NAME_PREFIX "%u", owner);
	return name;
}

/* Returns 0 for an IFB that is not weir's. */
static unsigned int owner_of(const struct link *ifb)
{
	char name[IF_NAMESIZE];
	unsigned int owner;

	if (strncmp(ifb->name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
		return 0;
	owner = strtoul(ifb->name + strlen(NAME_PREFIX), NULL, 10);
	return strcmp(ifb->name, name_for(owner, name)) == 0 ? owner : 0;
}

int ifb_find(struct netlink *netlink, unsigned int owner, struct link *ifb, struct error *error)
{
	char name[IF_NAMESIZE];
	const int code = link_by_name(netlink, name_for(owner, name), ifb);

	if (code && code != -ENODEV)
		return refused(error, "cannot read %s: %s", name, netlink->reason);
	return !code && strcmp(ifb->kind, "ifb") == 0;
}

int ifb_provide(struct netlink *netlink, unsigned int owner, struct link *ifb, struct error *error)
{
	const int found = ifb_find(netlink, owner, ifb, error);
	union netlink_request request;
	struct ifinfomsg *header;
	char name[IF_NAMESIZE];
	int code;

	if (found < 0 || (found && ifb->up))
		return found < 0 ? -1 : 0;
	header = link_request(&request, RTM_NEWLINK, found ? 0 : NLM_F_CREATE | NLM_F_EXCL, 0);
	header->ifi_flags = header->ifi_change = IFF_UP;
	mnl_attr_put_strz(&request.message, IFLA_IFNAME, name_for(owner, name));
	link_request_kind(&request, "ifb");
	code = netlink_ask(netlink, &request, NULL, NULL);
	if (code == -EOPNOTSUPP)
		return refused(error,
		               "this kernel has no IFB device, which \"delay\" needs for incoming "
		               "packets; boot one with CONFIG_IFB, or use \"drop\"");
	if (code == -EEXIST)
		return refused(error,
		               "\"delay\" needs the name %s for its queue; rename that device",
		               name);
	if (code || link_by_name(netlink, name, ifb))
		return refused(error, "cannot set up %s: %s", name, netlink->reason);
	return 0;
}

static int delete_ifb(struct netlink *netlink, const struct link *ifb, struct error *error)
{
	union netlink_request request;

	link_request(&request, RTM_DELLINK, 0, ifb->index);
	if (netlink_ask(netlink, &request, NULL, NULL))
		return refused(error, "cannot remove %s: %s", ifb->name, netlink->reason);
	return 0;
}

int ifb_remove(struct netlink *netlink, unsigned int owner, bool dry_run, struct error *error)
{
	struct link ifb;
	const int found = ifb_find(netlink, owner, &ifb, error);

	if (found > 0 && !dry_run && delete_ifb(netlink, &ifb, error))
		return -1;
	return found;
}

int ifb_remove_orphans(struct netlink *netlink, struct error *error)
{
	SCOPED(links_free) struct links ifbs = {0};

	if (links_list(netlink, "ifb", &ifbs, error))
		return -1;
	for (size_t i = 0; i < ifbs.count; i++) {
		const unsigned int index = owner_of(&ifbs.at[i]);
		struct link owner;

		if (index && link_by_index(netlink, index, &owner) == -ENODEV &&
		    delete_ifb(netlink, &ifbs.at[i], error))
			return -1;
	}
	return 0;
}
