/* The lists that a policy names, each read once however many rules name it. */
#pragma once

#include "policy/arena.h"
#include "policy/rule.h"

struct shelf {
	struct arena *arena;
	const char *directory; /* of relative paths; NULL for the working directory */
	bool paths_only;       /* leave the lists unread and empty */
	void *tree;            /* of struct list, by path */
	uint32_t prefix_count;
};

/* `path` is as the user wrote it. What `list` points to is in the arena. */
int shelf_fetch(struct shelf *shelf, const char *path, struct list *list, struct error *error);
void shelf_free(struct shelf *shelf);

/* For qsort() and its kin: orders struct list by path. */
int list_compare(const void *a, const void *b);
