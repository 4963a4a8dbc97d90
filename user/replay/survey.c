#include "replay/survey.h"

#include <netinet/in.h>

#include "base/scope.h"
#include "replay/hash.h"

#define CONVERSATIONS 65536
/* Up to one two-way packet in this many may be left without a known direction. */
#define STRAY_SHARE 20

struct conversation {
	struct prefix address[WEIR_SIDES]; /* as in its first packet */
	uint64_t packets;
	bool is_answered;
};

/* A sample: a new conversation takes the place of one that has had no answer. */
struct survey {
	struct conversation at[CONVERSATIONS];
};

struct survey *survey_create(void)
{
	return calloc(1, sizeof(struct survey));
}

static bool is_same(const struct prefix *a, const struct prefix *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static uint64_t hash_address(const struct prefix *address)
{
	return hash_bytes(address->address, sizeof(address->address));
}

void survey_add(struct survey *survey, const struct packet *packet)
{
	const struct prefix *from = &packet->address[WEIR_FROM];
	const struct prefix *to = &packet->address[WEIR_TO];

	/* Neighbours' chatter says nothing of the host's other addresses. */
	if (!packet->is_ip || is_link_local(from) || is_link_local(to))
		return;

	struct conversation *slot =
	        &survey->at[(hash_address(from) + hash_address(to)) % CONVERSATIONS];

	if (is_same(&slot->address[WEIR_FROM], from) && is_same(&slot->address[WEIR_TO], to)) {
		slot->packets++;
	} else if (is_same(&slot->address[WEIR_FROM], to) &&
	           is_same(&slot->address[WEIR_TO], from)) {
		slot->packets++;
		slot->is_answered = true;
	} else if (!slot->is_answered) {
		*slot = (struct conversation){{*from, *to}, 1, false};
	}
}

/* Whether it goes both ways, its direction matters, and the rules do not tell it. */
static bool is_in_doubt(const struct conversation *conversation, const struct plan *plan)
{
	return conversation->is_answered && direction_by_rules(plan, conversation->address) < 0 &&
	       rules_name(plan, &conversation->address[WEIR_FROM]);
}

static bool involves(const struct conversation *conversation, const struct prefix *address)
{
	return is_same(&conversation->address[WEIR_FROM], address) ||
	       is_same(&conversation->address[WEIR_TO], address);
}

static uint32_t count_peers(const struct survey *survey, const struct prefix *address)
{
	uint32_t peers = 0;

	for (size_t i = 0; i < CONVERSATIONS; i++)
		peers += involves(&survey->at[i], address);
	return peers;
}

/* In the busiest conversation in doubt, the end with more peers, or else the one that answered. */
static const struct prefix *find_host(const struct survey *survey, const struct plan *plan,
                                      enum weir_family family)
{
	const struct conversation *busiest = NULL;

	for (const struct conversation *c = survey->at; c < survey->at + CONVERSATIONS; c++)
		if (c->address[WEIR_FROM].family == family && is_in_doubt(c, plan) &&
		    (!busiest || c->packets > busiest->packets))
			busiest = c;
	if (!busiest)
		return NULL;

	const struct prefix *from = &busiest->address[WEIR_FROM];
	const struct prefix *to = &busiest->address[WEIR_TO];

	return count_peers(survey, from) > count_peers(survey, to) ? from : to;
}

static bool is_explained(const struct survey *survey, const struct plan *plan,
                         const struct prefix *const hosts[WEIR_FAMILIES])
{
	uint64_t two_way = 0;
	uint64_t stray = 0;

	for (const struct conversation *c = survey->at; c < survey->at + CONVERSATIONS; c++) {
		if (c->is_answered)
			two_way += c->packets;
		if (is_in_doubt(c, plan) && !involves(c, hosts[c->address[WEIR_FROM].family]))
			stray += c->packets;
	}
	return stray <= two_way / STRAY_SHARE;
}

static bool has_rules(const struct plan *plan, enum weir_direction direction)
{
	return plan->groups[direction][WEIR_IPV4].count || plan->groups[direction][WEIR_IPV6].count;
}

int survey_conclude(const struct survey *survey, struct sides *sides, struct error *error)
{
	const struct plan *plan = sides->plan;
	const struct prefix *hosts[WEIR_FAMILIES];

	for (int family = 0; family < WEIR_FAMILIES; family++) {
		hosts[family] = find_host(survey, plan, family);
		if (hosts[family])
			sides->local.prefixes[sides->local.prefix_count++] = *hosts[family];
	}
	sides->otherwise =
	        has_rules(plan, WEIR_OUT) && !has_rules(plan, WEIR_IN) ? WEIR_OUT : WEIR_IN;
	if (is_explained(survey, plan, hosts))
		return 0;
	return bad_input(error, "it holds both directions, between many hosts; say which side is "
	                        "which with --local or --remote, or give --direction");
}
