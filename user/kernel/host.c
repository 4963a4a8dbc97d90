#include "kernel/host.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

#define OLDEST_KERNEL "6.1"

int host_check(struct error *error)
{
	struct utsname system;
	__u32 id;

	if (uname(&system) == 0 && strverscmp(system.release, OLDEST_KERNEL) < 0)
		return refused(error, "Linux %s is too old; boot " OLDEST_KERNEL " or later",
		               system.release);
	/* Unlike a look at the capabilities, this sees through a user namespace. */
	if (bpf_prog_get_next_id(0, &id) == 0 || errno == ENOENT)
		return 0;
	if (errno == EPERM)
		return refused(error, "this needs root on the host (CAP_SYS_ADMIN and "
		                      "CAP_NET_ADMIN); run it with sudo");
	return refused(error, "BPF is not available (%s); boot a kernel with CONFIG_BPF_SYSCALL",
	               strerror(errno));
}
