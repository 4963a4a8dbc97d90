#include "cmd/device.h"

int open_attached(const char *device, enum access access, struct attachment *attachment,
                  struct error *error)
{
	if (attachment_open(device, access, attachment, error) < 0)
		return -1;
	if (!attachment->engine)
		return refused(error,
		               "%s: weir is not attached; start with \"weir limit %s any RATE\"",
		               device, device);
	return 0;
}

int open_readable(const char *device, enum access access, struct attachment *attachment,
                  struct error *error)
{
	if (open_attached(device, access, attachment, error) < 0)
		return -1;
	if (!engine_is_readable(attachment->engine))
		return refused(
		        error,
		        "%s: another version of weir keeps these counters; \"weir attach %s\" "
		        "takes over, with the same rules and fresh counters",
		        device, device);
	return 0;
}
