#include "kernel/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/scope.h"

/* Always empty. Only root can open it, so nobody else can hold weir up. */
#define LOCK_PATH "/run/weir.lock"

/* Each namespace has one byte of the file, at a number that the kernel never reuses. */
static int lock_namespace(int file, const struct netlink *netlink, int command, short type)
{
	struct flock byte = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
	socklen_t size = sizeof(uint64_t);
	uint64_t cookie;

	if (getsockopt(mnl_socket_get_fd(netlink->socket), SOL_SOCKET, SO_NETNS_COOKIE, &cookie,
	               &size))
		return -1;
	byte.l_start = (off_t)cookie;
	return fcntl(file, command, &byte);
}

int lock_for_change(const struct netlink *netlink, struct error *error)
{
	const int file = open(LOCK_PATH, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (file >= 0 && lock_namespace(file, netlink, F_OFD_SETLKW, F_WRLCK) == 0)
		return file;
	error_set(error, STATUS_REFUSED, "cannot lock " LOCK_PATH ": %s; /run must be writable",
	          strerror(errno));
	release_fd(&file);
	return -1;
}

bool lock_is_taken(const struct netlink *netlink, int *lock)
{
	*lock = open(LOCK_PATH, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	return *lock >= 0 && lock_namespace(*lock, netlink, F_OFD_SETLK, F_RDLCK) &&
	       errno == EAGAIN;
}
