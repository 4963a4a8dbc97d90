#include "cmd/guard.h"

#include "base/scope.h"
#include "cmd/blocking.h"
#include "kernel/ssh.h"
#include "policy/format.h"

struct guard {
	struct network network;
	struct plan before;
	const struct plan *after;
};

static void guard_free(struct guard *guard)
{
	network_free(&guard->network);
	plan_free(&guard->before);
}

static int refuse(const struct rule *rule, const char *what, const struct prefix *victim,
                  struct error *error)
{
	char address[PREFIX_TEXT_SIZE];
	char text[RULE_TEXT_SIZE];

	return bad_input(
	        error, "\"%.300s\" would cut off %s, %s; allow what you need first, or use --force",
	        rule_format(rule, RULE_SAVED, text), prefix_format(victim, address), what);
}

static int guard_subnet(const struct guard *guard, struct subnet subnet, struct error *error)
{
	/* A host that is alone in its subnet reaches everyone else through it. */
	if (prefix_contains(&subnet.own, &subnet.prefix))
		subnet.prefix = prefix_resize(&subnet.own, 0);

	const struct rule *rule = blocks_subnet(guard->after, &subnet);

	if (!rule || blocks_subnet(&guard->before, &subnet))
		return 0;
	return refuse(rule, "the interface's whole subnet", &subnet.prefix, error);
}

/* A session that lives on but could not be opened again is a lock-out in waiting. */
static const struct rule *newly_blocks(const struct guard *guard, const struct connection *session)
{
	const bool is_outgoing =
	        session->remote.port == SSH_PORT && session->local.port != SSH_PORT;
	const enum weir_direction opening = is_outgoing ? WEIR_OUT : WEIR_IN;
	const struct rule *rule = blocks_connection(guard->after, session);

	if (!rule && !blocks_opening(&guard->before, session, opening))
		rule = blocks_opening(guard->after, session, opening);
	return rule && !blocks_connection(&guard->before, session) ? rule : NULL;
}

static bool is_at_risk(const struct connection *connection, void *context)
{
	struct guard *guard = context;

	return newly_blocks(guard, connection) && network_carries(&guard->network, connection);
}

int guard_lockout(unsigned int ifindex, const struct policy *current, const struct plan *next,
                  struct error *error)
{
	SCOPED(guard_free) struct guard guard = {.after = next};
	struct connection session;

	if (!blocks_anything(next))
		return 0;
	if (network_read(ifindex, &guard.network, error) < 0 ||
	    plan_build(current, &guard.before, error) < 0)
		return -1;

	const int found = ssh_find_session(is_at_risk, &guard, &session, error);

	if (found < 0)
		return -1;
	if (found)
		return refuse(newly_blocks(&guard, &session), "the peer of an SSH session",
		              &session.remote.address, error);
	/* Lists of bogons hold the link-local prefix, and neighbour discovery passes anyway. */
	for (size_t i = 0; i < guard.network.subnets.count; i++)
		if (!is_link_local(&guard.network.subnets.at[i].own) &&
		    guard_subnet(&guard, guard.network.subnets.at[i], error) < 0)
			return -1;
	return 0;
}

int guard_empty_list(const struct rule *rule, struct error *error)
{
	const struct list *list = rule_empty_list(rule);

	if (list)
		return bad_input(error, "the list %.700s is empty; use --force if that is meant",
		                 list->path);
	return 0;
}
