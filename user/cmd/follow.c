#include "cmd/follow.h"

int follow_attachment(struct attachment *attachment, struct attachment *old, struct error *error)
{
	const int is_outdated = attachment_is_outdated(attachment, error);
	char name[IF_NAMESIZE];

	if (is_outdated <= 0)
		return is_outdated;
	if (!if_indextoname(attachment->ifindex, name))
		return FOLLOWED_DETACH;
	if (attachment_open(name, ACCESS_READ, old, error))
		return -1;
	if (!old->engine)
		return FOLLOWED_DETACH;
	if (!engine_is_readable(old->engine))
		return refused(error, "%s: another version of weir has taken over; start that one",
		               name);

	const struct attachment newer = *old;

	*old = *attachment;
	*attachment = newer;
	return FOLLOWED_CHANGE;
}
