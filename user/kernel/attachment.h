/* weir on an interface: finding it, changing it and taking it away. */
#pragma once

#include <net/if.h>

#include "kernel/engine.h"

enum access {
	ACCESS_READ,
	ACCESS_CHANGE,  /* holds a lock against other commands until it is unlocked or closed */
	ACCESS_DRY_RUN, /* the same, but opening clears away nothing that a lost device has left */
};

static inline enum access access_to_change(bool dry_run)
{
	return dry_run ? ACCESS_DRY_RUN : ACCESS_CHANGE;
}

struct attachment {
	char name[IF_NAMESIZE];
	unsigned int ifindex;
	struct engine *engine; /* the newest on any hook, or NULL if nothing is attached */
	enum weir_hook hook;   /* of ingress */
	char hook_reason[160]; /* why that hook, in words */
	/* If not empty, why some rule is not being enforced, and the way out. */
	char fault[512];
	struct attachment_hooks *hooks;
};

/* Errors from here name the device. */

/* `attachment` starts all zero, and needs attachment_close() even after a failure. */
int attachment_open(const char *device, enum access access, struct attachment *attachment,
                    struct error *error);
void attachment_close(struct attachment *attachment);
/* Lets other commands go on, as is due before printing: that can block for ever. Change nothing
 * afterwards. */
void attachment_unlock(struct attachment *attachment);

/* Whether the hooks are as a commit of the stored policy by this weir would leave them. */
bool attachment_is_current(const struct attachment *attachment);

/* Cheaply: whether the attachment has since been changed or taken away, or -1. */
int attachment_is_outdated(const struct attachment *attachment, struct error *error);
/* Brings `fault` up to date. An attachment that is outdated, or being changed, has none. */
int attachment_recheck(struct attachment *attachment, struct error *error);

struct commit_options {
	bool dry_run; /* refuse what a real commit would, as far as can be known, and change nothing
	               */
	bool force;
};

/*
 * Attaches if need be, and puts `plan` in force on every hook; a failure leaves the old policy.
 * Afterwards `hook` and `hook_reason` are those of the new one, and `engine` is still the old.
 */
int attachment_commit(struct attachment *attachment, const struct plan *plan,
                      const struct commit_options *options, struct error *error);

/* Works whichever version of weir attached. Returns whether there was anything to take away, or -1.
 */
int attachment_detach(const char *device, bool dry_run, struct error *error);

/* Visits the name of each interface that has weir on it, until `visit` fails. */
int attachment_each(int (*visit)(const char *device, void *context, struct error *error),
                    void *context, struct error *error);
