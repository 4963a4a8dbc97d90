#include "cmd/blocking.h"

#include <endian.h>
#include <netinet/in.h>
#include <string.h>

/* A packet with PROTOCOL_ANY matches only the rules that name no protocol. */
struct packet {
	const struct connection *ends;
	enum weir_direction direction;
	uint16_t protocol;
	bool syn;
};

static bool is_remote(enum weir_direction direction, enum weir_side side)
{
	return (direction == WEIR_IN) == (side == WEIR_FROM);
}

static const struct endpoint *end_of(const struct packet *packet, enum weir_side side)
{
	return is_remote(packet->direction, side) ? &packet->ends->remote : &packet->ends->local;
}

static bool matches_but_for_who(const struct match *match, const struct packet *packet)
{
	const struct endpoint *other =
	        end_of(packet, match->side == WEIR_FROM ? WEIR_TO : WEIR_FROM);
	const uint32_t has_ports = packet->protocol != PROTOCOL_ANY;
	struct port_range from = {end_of(packet, WEIR_FROM)->port, end_of(packet, WEIR_FROM)->port};
	struct port_range to = {end_of(packet, WEIR_TO)->port, end_of(packet, WEIR_TO)->port};
	const struct selector narrowest = {
	        .protocol = packet->protocol,
	        .syn = packet->syn,
	        .ports = {[WEIR_FROM] = {&from, has_ports}, [WEIR_TO] = {&to, has_ports}},
	};

	return selector_covers(&match->selector, &narrowest) &&
	       (!match->filtered || prefix_contains(&match->filter, &other->address));
}

/* The allow groups come first, and then the block groups. */
static const struct rule *blocks_packet(const struct plan *plan, struct packet packet)
{
	const struct plan_groups *groups =
	        &plan->groups[packet.direction][packet.ends->remote.address.family];

	for (uint32_t i = 0; i < groups->count && groups->at[i].model->verb != WEIR_LIMIT; i++) {
		const struct rule *model = groups->at[i].model;
		const struct prefix *who = &end_of(&packet, model->match.side)->address;
		const struct plan_target *target = matches_but_for_who(&model->match, &packet)
		                                           ? plan_find(plan, &groups->at[i], who)
		                                           : NULL;

		if (target)
			return model->verb == WEIR_BLOCK ? &plan->policy->rules[target->rule]
			                                 : NULL;
	}
	return NULL;
}

static const struct rule *blocks_either_way(const struct plan *plan, const struct connection *ends,
                                            uint16_t protocol)
{
	const struct rule *rule =
	        blocks_packet(plan, (struct packet){ends, WEIR_IN, protocol, false});

	return rule ? rule : blocks_packet(plan, (struct packet){ends, WEIR_OUT, protocol, false});
}

bool blocks_anything(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->policy->count; i++)
		if (plan->policy->rules[i].verb == WEIR_BLOCK)
			return true;
	return false;
}

const struct rule *blocks_connection(const struct plan *plan, const struct connection *connection)
{
	return blocks_either_way(plan, connection, IPPROTO_TCP);
}

const struct rule *blocks_opening(const struct plan *plan, const struct connection *connection,
                                  enum weir_direction direction)
{
	return blocks_packet(plan, (struct packet){connection, direction, IPPROTO_TCP, true});
}

static struct prefix first_of(const struct prefix *prefix)
{
	return prefix_resize(prefix, family_bits(prefix->family));
}

/* The address that follows `prefix`, or the first of all after the last. */
static struct prefix first_after(const struct prefix *prefix)
{
	struct prefix next = first_of(prefix);

	for (int bit = prefix->length - 1; bit >= 0; bit--) {
		const uint8_t mask = 0x80 >> (bit % 8);

		next.address[bit / 8] ^= mask;
		if (next.address[bit / 8] & mask)
			break;
	}
	return next;
}

static struct prefix start_of(const struct plan_span *span, enum weir_family family)
{
	const uint64_t halves[] = {htobe64(span->high), htobe64(span->low)};
	struct prefix start = {.family = family, .length = family_bits(family)};

	memcpy(start.address, halves, start.length / 8);
	return start;
}

/* Leaves out this host, and the network and broadcast addresses of a subnet that has them. */
static bool is_other_host(const struct subnet *subnet, const struct prefix *address)
{
	const struct prefix first = first_of(&subnet->prefix);
	const struct prefix next = first_after(address);
	const struct prefix past = first_after(&subnet->prefix);

	if (!prefix_contains(&subnet->prefix, address) || prefix_contains(&subnet->own, address))
		return false;
	return subnet->prefix.length + 1 >= address->length ||
	       (!prefix_contains(&first, address) && !prefix_contains(&past, &next));
}

static const struct rule *blocks_host(const struct plan *plan, const struct subnet *subnet,
                                      struct prefix host)
{
	const struct connection ends = {.local.address = subnet->own, .remote.address = host};

	return blocks_either_way(plan, &ends, PROTOCOL_ANY);
}

static bool spares(const struct plan *plan, const struct subnet *subnet, struct prefix address)
{
	return is_other_host(subnet, &address) && !blocks_host(plan, subnet, address);
}

/* The verdict can change only where a span or a filter starts or ends, so only those are tried. */
static bool spares_at_edges(const struct plan *plan, const struct subnet *subnet,
                            const struct plan_group *group)
{
	const struct match *match = &group->model->match;

	if (!is_remote(match->direction, match->side))
		return match->filtered && (spares(plan, subnet, first_of(&match->filter)) ||
		                           spares(plan, subnet, first_after(&match->filter)));
	for (uint32_t i = 0; i < group->span_count; i++)
		if (spares(plan, subnet, start_of(&group->spans[i], subnet->own.family)))
			return true;
	return false;
}

static struct prefix first_other_host(const struct subnet *subnet)
{
	struct prefix host = first_of(&subnet->prefix);

	/* At most the network's address and our own are in the way. */
	for (int tries = 0; tries < 2 && !is_other_host(subnet, &host); tries++)
		host = first_after(&host);
	return host;
}

const struct rule *blocks_subnet(const struct plan *plan, const struct subnet *subnet)
{
	const struct rule *rule = blocks_host(plan, subnet, first_other_host(subnet));

	if (!rule || spares(plan, subnet, first_after(&subnet->own)))
		return NULL;
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++) {
		const struct plan_groups *groups = &plan->groups[direction][subnet->own.family];

		for (uint32_t i = 0; i < groups->count && groups->at[i].model->verb != WEIR_LIMIT;
		     i++)
			if (spares_at_edges(plan, subnet, &groups->at[i]))
				return NULL;
	}
	return rule;
}
