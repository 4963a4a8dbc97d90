#include "replay/sides.h"

#include <netinet/ether.h>
#include <string.h>

#include "base/scope.h"

/* ether_aton() alone would take the start of an IPv6 address. */
static bool is_mac(const char *word)
{
	return strlen(word) == strlen("00:00:00:00:00:00") && ether_aton(word);
}

int ends_parse(const char *text, struct ends *ends, struct error *error)
{
	SCOPED_MEMORY char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return out_of_memory(error);
	for (const char *word; (word = strsep(&rest, ","));) {
		if (ends->prefix_count + ends->mac_count == MAX_ENDS)
			return bad_input(error, "more than %d addresses; use wider prefixes",
			                 MAX_ENDS);
		if (is_mac(word))
			memcpy(ends->macs[ends->mac_count++], ether_aton(word), ETH_ALEN);
		else if (prefix_parse(word, &ends->prefixes[ends->prefix_count++], error))
			return -1;
	}
	return 0;
}

static bool ends_hold(const struct ends *ends, const struct packet *packet, enum weir_side side)
{
	const size_t mac_offset = side == WEIR_FROM ? ETH_ALEN : 0;

	for (uint32_t i = 0; packet->macs && i < ends->mac_count; i++)
		if (!memcmp(ends->macs[i], packet->macs + mac_offset, ETH_ALEN))
			return true;
	for (uint32_t i = 0; packet->is_ip && i < ends->prefix_count; i++)
		if (prefix_contains(&ends->prefixes[i], &packet->address[side]))
			return true;
	return false;
}

/* A packet leaves if its source is more local than its destination. -1 if neither is. */
static int direction_by_lean(int source, int destination)
{
	if (source == destination)
		return -1;
	return source > destination ? WEIR_OUT : WEIR_IN;
}

static int lean_by_ends(const struct sides *sides, const struct packet *packet, enum weir_side side)
{
	return ends_hold(&sides->local, packet, side) - ends_hold(&sides->remote, packet, side);
}

struct naming {
	bool as_local; /* `in to` and `out from` */
	bool as_remote;
};

/* An allow rule is no evidence: it often covers the host's own network. */
static struct naming find_naming(const struct plan *plan, const struct prefix *address)
{
	struct naming naming = {0};

	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		const struct plan_groups *groups = &plan->groups[direction][address->family];

		for (const struct plan_group *group = groups->at;
		     group < groups->at + groups->count; group++) {
			if (group->model->verb == WEIR_ALLOW || !plan_find(plan, group, address))
				continue;
			if ((direction == WEIR_IN) == (group->model->match.side == WEIR_FROM))
				naming.as_remote = true;
			else
				naming.as_local = true;
		}
	}
	return naming;
}

bool rules_name(const struct plan *plan, const struct prefix *address)
{
	const struct naming naming = find_naming(plan, address);

	return naming.as_local || naming.as_remote;
}

int direction_by_rules(const struct plan *plan, const struct prefix address[WEIR_SIDES])
{
	const struct naming from = find_naming(plan, &address[WEIR_FROM]);
	const struct naming to = find_naming(plan, &address[WEIR_TO]);

	return direction_by_lean(from.as_local - from.as_remote, to.as_local - to.as_remote);
}

enum weir_direction sides_direction(const struct sides *sides, const struct packet *packet)
{
	int direction = -1;

	if (!sides->is_stated && packet->has_direction)
		return packet->direction;
	if (!sides->is_stated && packet->is_ip)
		direction = direction_by_rules(sides->plan, packet->address);
	if (direction < 0)
		direction = direction_by_lean(lean_by_ends(sides, packet, WEIR_FROM),
		                              lean_by_ends(sides, packet, WEIR_TO));
	return direction < 0 ? sides->otherwise : direction;
}
