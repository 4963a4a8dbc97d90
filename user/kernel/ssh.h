/* The SSH sessions of this network namespace. */
#pragma once

#include "kernel/network.h"

#define SSH_PORT 22

/*
 * Finds an SSH session that `matters` accepts: the one in $SSH_CONNECTION, or an established TCP
 * connection that has port 22 at either end or that an SSH server holds. `matters` also sees other
 * connections, since it is cheaper to ask than who holds them. Returns 1 if found, 0 if not, or -1.
 */
int ssh_find_session(bool (*matters)(const struct connection *connection, void *context),
                     void *context, struct connection *session, struct error *error);
