#include "kernel/ssh.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/scope.h"

/* The inodes of the sockets that SSH servers hold. */
struct sockets {
	bool are_read;
	ino_t *at;
	size_t count;
};

struct search {
	bool (*matters)(const struct connection *connection, void *context);
	void *context;
	struct sockets sockets;
	struct connection *session;
	bool found;
};

/* sshd-session and tinysshd count too. */
static bool is_server(const char *process)
{
	char text[PATH_MAX];

	snprintf(text, sizeof(text), "%s/comm", process);

	SCOPED_FILE FILE *file = fopen(text, "re");

	return file && fgets(text, sizeof(text), file) &&
	       (strstr(text, "sshd") || strstr(text, "dropbear"));
}

static int add_sockets_of(const char *process, struct sockets *sockets)
{
	SCOPED(globfree) glob_t descriptors = {0};
	char pattern[PATH_MAX];
	struct stat status;

	snprintf(pattern, sizeof(pattern), "%s/fd/*", process);
	if (glob(pattern, GLOB_NOSORT, NULL, &descriptors) == GLOB_NOSPACE)
		return -ENOMEM;
	for (size_t i = 0; i < descriptors.gl_pathc; i++)
		if (!stat(descriptors.gl_pathv[i], &status) && S_ISSOCK(status.st_mode) &&
		    APPEND(sockets, status.st_ino) < 0)
			return -ENOMEM;
	return 0;
}

static int read_sockets(struct sockets *sockets)
{
	SCOPED(globfree) glob_t processes = {0};

	sockets->are_read = true;
	if (glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes) == GLOB_NOSPACE)
		return -ENOMEM;
	for (size_t i = 0; i < processes.gl_pathc; i++)
		if (is_server(processes.gl_pathv[i]) &&
		    add_sockets_of(processes.gl_pathv[i], sockets) < 0)
			return -ENOMEM;
	return 0;
}

/* Returns 1, 0 or -errno. */
static int is_held_by_server(struct sockets *sockets, ino_t inode)
{
	if (!sockets->are_read && read_sockets(sockets) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < sockets->count; i++)
		if (sockets->at[i] == inode)
			return 1;
	return 0;
}

static int consider(const struct nlmsghdr *message, void *context)
{
	const struct inet_diag_msg *socket = mnl_nlmsg_get_payload(message);
	const struct inet_diag_sockid *id = &socket->id;
	const struct connection connection = {
	        .local = {host_prefix(socket->idiag_family, id->idiag_src), ntohs(id->idiag_sport)},
	        .remote = {host_prefix(socket->idiag_family, id->idiag_dst),
	                   ntohs(id->idiag_dport)},
	};
	struct search *search = context;

	if (search->found || !search->matters(&connection, search->context))
		return 0;

	const int is_ssh = connection.local.port == SSH_PORT || connection.remote.port == SSH_PORT
	                           ? 1
	                           : is_held_by_server(&search->sockets, socket->idiag_inode);

	if (is_ssh <= 0)
		return is_ssh;
	search->found = true;
	*search->session = connection;
	return 0;
}

static int search_family(int family, struct search *search, struct error *error)
{
	SCOPED(netlink_close) struct netlink netlink = {0};
	union netlink_request request;
	struct inet_diag_req_v2 *header =
	        netlink_begin(&request, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, sizeof(*header));

	header->sdiag_family = family;
	header->sdiag_protocol = IPPROTO_TCP;
	header->idiag_states = 1U << TCP_ESTABLISHED;
	if (netlink_open(&netlink, NETLINK_SOCK_DIAG, error) < 0)
		return -1;
	if (netlink_ask(&netlink, &request, consider, search) < 0)
		return refused(error, "cannot look for SSH sessions: %s; --force goes on without",
		               netlink.reason);
	return 0;
}

/* Takes "ADDRESS[%ZONE] PORT" off the front of `words`. */
static bool read_endpoint(char **words, struct endpoint *endpoint)
{
	char *address = strsep(words, " ");
	const char *port = strsep(words, " ");
	uint8_t bytes[sizeof(struct in6_addr)];

	if (!port)
		return false;
	*strchrnul(address, '%') = '\0';

	const int family = strchr(address, ':') ? AF_INET6 : AF_INET;

	if (inet_pton(family, address, bytes) != 1)
		return false;
	*endpoint = (struct endpoint){host_prefix(family, bytes), strtoul(port, NULL, 10)};
	return true;
}

/* This also knows of sessions without a TCP socket in the kernel, such as mosh's. */
static bool read_environment(struct connection *session)
{
	const char *variable = getenv("SSH_CONNECTION");
	char text[256];
	char *words = text;

	snprintf(text, sizeof(text), "%s", variable ? variable : "");
	return read_endpoint(&words, &session->remote) && read_endpoint(&words, &session->local) &&
	       session->remote.address.family == session->local.address.family;
}

static void search_free(struct search *search)
{
	free(search->sockets.at);
}

int ssh_find_session(bool (*matters)(const struct connection *connection, void *context),
                     void *context, struct connection *session, struct error *error)
{
	SCOPED(search_free)
	struct search search = {.matters = matters, .context = context, .session = session};

	if (read_environment(session) && matters(session, context))
		return 1;
	if (search_family(AF_INET, &search, error) < 0 ||
	    search_family(AF_INET6, &search, error) < 0)
		return -1;
	return search.found;
}
