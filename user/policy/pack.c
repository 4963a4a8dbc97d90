#include "policy/pack.h"

#include <string.h>

#include "policy/pack_layout.h"

/* Without `out` it only measures. */
struct packer {
	char *out;
	size_t size;
};

static inline void put(struct packer *packer, const void *data, size_t size)
{
	if (packer->out && size)
		memcpy(packer->out + packer->size, data, size);
	packer->size += size;
}

static uint64_t action_argument(const struct action *action)
{
	if (action->kind == WEIR_MARK)
		return (uint64_t)action->mark_mask << 32 | action->mark;
	return action->kind == WEIR_DSCP ? action->dscp : action->time_ns;
}

static struct packed_rule head_of(const struct rule *rule)
{
	const struct match *match = &rule->match;
	const struct ports *ports = match->selector.ports;
	struct packed_rule head = {
	        .argument = action_argument(&rule->action),
	        .prefix_count = (uint16_t)match->who.prefix_count,
	        .list_count = (uint16_t)match->who.list_count,
	        .protocol = match->selector.protocol,
	        .port_counts = {(uint8_t)ports[WEIR_FROM].count, (uint8_t)ports[WEIR_TO].count},
	        .verb = rule->verb,
	        .flags = (match->direction == WEIR_OUT ? PACKED_OUT : 0) |
	                 (match->side == WEIR_TO ? PACKED_TO : 0) |
	                 (match->filtered ? PACKED_FILTER : 0) |
	                 (match->selector.syn ? PACKED_SYN : 0),
	        .per = {rule->per[WEIR_IPV4], rule->per[WEIR_IPV6]},
	        .action = rule->action.kind,
	        .name_length = rule->name ? (uint8_t)strlen(rule->name) : 0,
	};

	for (int i = 0; i < PACKED_RATES; i++) {
		head.rates |= (PACKED_RATE_OF(rule, i)->amount != 0) << i;
		head.stepped |= PACKED_RATE_OF(rule, i)->stepped << i;
	}
	return head;
}

static void put_list(struct packer *packer, const struct list *list)
{
	const struct packed_list head = {(uint32_t)strlen(list->path), list->count};

	put(packer, &head, sizeof(head));
	put(packer, list->path, head.path_length);
	put(packer, list->prefixes, list->count * sizeof(*list->prefixes));
}

static void put_rule(struct packer *packer, const struct rule *rule)
{
	const struct packed_rule head = head_of(rule);
	const struct match *match = &rule->match;

	put(packer, &head, sizeof(head));
	if (match->filtered)
		put(packer, &match->filter, sizeof(match->filter));
	put(packer, match->who.prefixes, match->who.prefix_count * sizeof(struct prefix));
	for (int side = 0; side < WEIR_SIDES; side++)
		put(packer, match->selector.ports[side].ranges,
		    match->selector.ports[side].count * sizeof(struct port_range));
	for (int i = 0; i < PACKED_RATES; i++) {
		const struct rate *rate = PACKED_RATE_OF(rule, i);
		const struct packed_rate packed = {rate->amount, rate->period_ns, rate->burst};

		if (rate->amount)
			put(packer, &packed, sizeof(packed));
	}
	put(packer, rule->name, head.name_length);
	for (uint32_t i = 0; i < match->who.list_count; i++)
		put_list(packer, &match->who.lists[i]);
}

static size_t put_policy(const struct policy *policy, void *out)
{
	const struct packed_header header = {PACKED_MAGIC, PACKED_VERSION, policy->settings.mode,
	                                     policy->settings.sources, policy->count};
	struct packer packer = {.out = out};

	put(&packer, &header, sizeof(header));
	for (uint32_t i = 0; i < policy->count; i++)
		put_rule(&packer, &policy->rules[i]);
	return packer.size;
}

size_t policy_packed_size(const struct policy *policy)
{
	return put_policy(policy, NULL);
}

void policy_pack(const struct policy *policy, void *out)
{
	put_policy(policy, out);
}
