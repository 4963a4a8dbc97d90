#include "kernel/fault.h"

#include <stdio.h>

#include "kernel/shaper.h"

/* Each check returns whether it found a fault, with its words in `finding`, or -1. */
#define found(finding, ...) (error_set(finding, STATUS_REFUSED, __VA_ARGS__), 1)

static int check_post(const struct site *site, enum post post, struct note note,
                      struct error *finding)
{
	static const char *const names[POSTS] = {
	        [POST_XDP] = "XDP program",
	        [POST_IN] = "tc ingress program",
	        [POST_OUT] = "tc egress program",
	        [POST_DIVERTER] = "tc filter for \"delay\"",
	};
	const struct tenant *holder = post_holder(site, post);
	const struct tenant *ahead = holder ? site_ahead_of(site, holder) : NULL;
	char text[TENANT_TEXT_SIZE];

	if (!holder)
		return found(finding, "weir's %s is missing, so some rules are not enforced",
		             names[post]);
	if (ahead && !note.behind)
		return found(finding, "%s has got ahead of weir's %s, so packets can escape it",
		             tenant_describe(ahead, text), names[post]);
	return 0;
}

static int check_queue(const struct site *site, enum weir_direction direction,
                       struct error *finding)
{
	const int intact = shaper_is_intact(site, direction, finding);

	if (intact)
		return intact < 0 ? -1 : 0;
	return found(finding, "%s, so \"delay\" is not enforced",
	             direction == WEIR_OUT
	                     ? "weir's fq qdisc has been replaced or removed"
	                     : "weir's IFB device or its fq qdisc has been changed or removed");
}

static int check_all(const struct site *site, const struct needs *needs, struct note note,
                     struct error *finding)
{
	int outcome = 0;

	if (site_is_mixed(site))
		return found(finding,
		             "a change was interrupted, and a hook still has the old policy");
	for (enum post post = 0; post < POSTS && !outcome; post++)
		if (post_is_needed(post, needs, reason_hook(note.reason)))
			outcome = check_post(site, post, note, finding);
	for (enum weir_direction direction = 0; direction < WEIR_DIRECTIONS && !outcome;
	     direction++)
		if (needs->delay[direction])
			outcome = check_queue(site, direction, finding);
	return outcome;
}

int fault_find(const struct site *site, const struct policy *policy, char *text, size_t size,
               struct error *error)
{
	const struct needs needs = needs_of(policy);
	struct error finding;
	const int outcome =
	        check_all(site, &needs, note_unpack(site_newest(site)->stamp.note), &finding);

	*text = '\0';
	if (outcome < 0) {
		*error = finding;
		return -1;
	}
	if (outcome)
		snprintf(text, size, "%.400s; run \"weir attach %s\"", finding.text,
		         site->link.name);
	return 0;
}
