#include "base/scope.h"
#include "policy/address.h"
#include "policy/bounds.h"
#include "policy/check.h"
#include "policy/pack.h"
#include "policy/pack_layout.h"

/* Its functions return false for damage, or else with `starved` set. */
struct unpacker {
	const char *at;
	size_t left;
	struct arena *arena;
	bool starved;
};

static inline bool get(struct unpacker *unpacker, void *out, size_t size)
{
	if (size > unpacker->left)
		return false;
	memcpy(out, unpacker->at, size);
	unpacker->at += size;
	unpacker->left -= size;
	return true;
}

static void *allocate(struct unpacker *unpacker, size_t size)
{
	void *memory = arena_take(unpacker->arena, size);

	unpacker->starved = !memory;
	return memory;
}

/* Returns a copy with a NUL after it, or NULL. */
static void *get_copy(struct unpacker *unpacker, size_t size)
{
	char *copy = size <= unpacker->left ? allocate(unpacker, size + 1) : NULL;

	if (!copy || !get(unpacker, copy, size))
		return NULL;
	copy[size] = '\0';
	return copy;
}

static bool get_text(struct unpacker *unpacker, size_t length, char **text)
{
	*text = get_copy(unpacker, length);
	return *text && strlen(*text) == length;
}

static bool is_sound(const struct prefix *prefix)
{
	return prefix->family < WEIR_FAMILIES && prefix->length <= family_bits(prefix->family) &&
	       !(prefix_first(prefix) & host_mask(prefix->length));
}

static bool get_prefixes(struct unpacker *unpacker, uint32_t count, struct prefix **out)
{
	struct prefix *prefixes = get_copy(unpacker, count * sizeof(*prefixes));

	for (uint32_t i = 0; prefixes && i < count; i++)
		if (!is_sound(&prefixes[i]) ||
		    (i && prefix_compare(&prefixes[i - 1], &prefixes[i]) >= 0))
			return false;
	*out = prefixes;
	return prefixes;
}

static bool get_ports(struct unpacker *unpacker, uint32_t count, struct ports *ports)
{
	if (!count)
		return true;

	struct port_range *ranges = get_copy(unpacker, count * sizeof(*ranges));
	for (uint32_t i = 0; ranges && i < count; i++)
		if (ranges[i].first > ranges[i].last ||
		    (i && ranges[i].first <= ranges[i - 1].last + 1))
			return false;
	*ports = (struct ports){ranges, count};
	return ranges;
}

static bool get_lists(struct unpacker *unpacker, struct who *who)
{
	if (!who->list_count)
		return who->prefix_count;
	who->lists = allocate(unpacker, who->list_count * sizeof(*who->lists));
	for (uint32_t i = 0; who->lists && i < who->list_count; i++) {
		struct list *list = &who->lists[i];
		struct packed_list head;

		if (!get(unpacker, &head, sizeof(head)) ||
		    !get_text(unpacker, head.path_length, &list->path) ||
		    !get_prefixes(unpacker, head.count, &list->prefixes))
			return false;
		list->count = head.count;
	}
	return who->lists;
}

static bool is_time(uint64_t ns)
{
	return ns && ns <= WEIR_MAX_TIME_NS;
}

static bool get_rates(struct unpacker *unpacker, const struct packed_rule *head, struct rule *rule)
{
	for (int i = 0; i < PACKED_RATES; i++) {
		struct packed_rate rate;

		if (!(head->rates >> i & 1))
			continue;
		if (!get(unpacker, &rate, sizeof(rate)) || !rate.amount || !is_time(rate.period_ns))
			return false;
		*PACKED_RATE_OF(rule, i) = (struct rate){rate.amount, rate.period_ns, rate.burst,
		                                         head->stepped >> i & 1};
	}
	return !(head->rates >> PACKED_RATES) && !(head->stepped & ~head->rates);
}

static bool set_action(struct action *action, uint64_t argument)
{
	switch (action->kind) {
	case WEIR_MARK:
		action->mark = (uint32_t)argument;
		action->mark_mask = (uint32_t)(argument >> 32);
		return true;
	case WEIR_DSCP:
		action->dscp = (uint8_t)argument;
		return argument <= MAX_DSCP;
	case WEIR_DELAY:
	case WEIR_BAN:
		action->time_ns = argument;
		return is_time(argument);
	default:
		return action->kind <= WEIR_MONITOR && !argument;
	}
}

static bool get_match(struct unpacker *unpacker, const struct packed_rule *head,
                      struct match *match)
{
	struct ports *ports = match->selector.ports;

	match->direction = head->flags & PACKED_OUT ? WEIR_OUT : WEIR_IN;
	match->side = head->flags & PACKED_TO ? WEIR_TO : WEIR_FROM;
	match->filtered = head->flags & PACKED_FILTER;
	match->selector.syn = head->flags & PACKED_SYN;
	match->selector.protocol = head->protocol;
	match->who.prefix_count = head->prefix_count;
	match->who.list_count = head->list_count;
	if (head->flags & ~PACKED_FLAGS || head->protocol > PROTOCOL_TCP_OR_UDP)
		return false;
	if (match->filtered &&
	    (!get(unpacker, &match->filter, sizeof(match->filter)) || !is_sound(&match->filter)))
		return false;
	return get_prefixes(unpacker, head->prefix_count, &match->who.prefixes) &&
	       get_ports(unpacker, head->port_counts[WEIR_FROM], &ports[WEIR_FROM]) &&
	       get_ports(unpacker, head->port_counts[WEIR_TO], &ports[WEIR_TO]);
}

static bool makes_sense(const struct rule *rule, struct error *error)
{
	if (rule_per(rule, WEIR_IPV4) > 32 || rule_per(rule, WEIR_IPV6) > 128 ||
	    selector_check(&rule->match.selector, error))
		return false;
	if (rule->verb == WEIR_LIMIT)
		return !limit_check(rule, error);
	return rule->verb < WEIR_LIMIT && rule->action.kind == WEIR_DROP && !has_rate(rule->own) &&
	       !has_rate(rule->total);
}

static bool get_rule(struct unpacker *unpacker, struct rule *rule, struct error *error)
{
	struct packed_rule head;

	if (!get(unpacker, &head, sizeof(head)))
		return false;
	*rule = (struct rule){.verb = head.verb,
	                      .per = {head.per[WEIR_IPV4], head.per[WEIR_IPV6]},
	                      .action.kind = head.action};
	return set_action(&rule->action, head.argument) &&
	       get_match(unpacker, &head, &rule->match) && get_rates(unpacker, &head, rule) &&
	       (!head.name_length || get_text(unpacker, head.name_length, &rule->name)) &&
	       get_lists(unpacker, &rule->match.who) && makes_sense(rule, error);
}

static int refuse_damage(struct error *error)
{
	return refused(error, "the stored policy is damaged: detach, and apply it again");
}

static int get_header(struct unpacker *unpacker, struct packed_header *header, struct error *error)
{
	if (!get(unpacker, header, sizeof(*header)) ||
	    memcmp(header->magic, PACKED_MAGIC, sizeof(header->magic)) != 0)
		return refuse_damage(error);
	if (header->version != PACKED_VERSION)
		return refused(
		        error,
		        "the policy was stored by a newer weir (format %u): use that weir, or "
		        "detach and apply it again",
		        header->version);
	if (header->mode > MODE_TC || header->sources > WEIR_MAX_SOURCES ||
	    header->rule_count > unpacker->left / sizeof(struct packed_rule))
		return refuse_damage(error);
	return 0;
}

int policy_unpack(const void *packed, size_t size, struct policy *policy, struct error *error)
{
	SCOPED(policy_free) struct policy read = {0};
	struct unpacker unpacker = {.at = packed, .left = size, .arena = &read.arena};
	struct packed_header header;

	if (get_header(&unpacker, &header, error))
		return -1;
	read.settings = (struct settings){(uint8_t)header.mode, header.sources};
	read.rules = bulk_alloc(((size_t)header.rule_count + 1) * sizeof(*read.rules));
	if (!read.rules)
		return out_of_memory(error);
	for (; read.count < header.rule_count; read.count++)
		if (!get_rule(&unpacker, &read.rules[read.count], error))
			return unpacker.starved ? out_of_memory(error) : refuse_damage(error);
	read.spare = memset(&read.rules[read.count], 0, sizeof(*read.spare));
	*policy = read;
	memset(&read, 0, sizeof(read));
	return 0;
}
