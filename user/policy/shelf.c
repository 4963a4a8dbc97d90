#include "policy/shelf.h"

#include <limits.h>
#include <search.h>

#include "base/scope.h"
#include "policy/address.h"
#include "policy/bounds.h"
#include "policy/list.h"

/*
 * Appends the parts of `path` to `absolute`, in which the root is "". Symbolic links stay as they
 * are, so that a saved policy follows one that is pointed at a newer list, unless ".." leaves them.
 */
static bool append_path(char absolute[PATH_MAX], const char *path)
{
	for (size_t length; *path; path += length + !!path[length]) {
		const size_t used = strlen(absolute);

		length = strcspn(path, "/");
		if (length == 2 && !strncmp(path, "..", 2)) {
			SCOPED_MEMORY char *real = realpath(absolute, NULL);

			if (real)
				snprintf(absolute, PATH_MAX, "%s", real);
			*(strrchr(absolute, '/') ?: absolute) = '\0';
		} else if (length > 1 || (length && *path != '.')) {
			if (used + 1 + length >= PATH_MAX)
				return false;
			snprintf(absolute + used, PATH_MAX - used, "/%.*s", (int)length, path);
		}
	}
	return true;
}

static int make_absolute(const char *directory, const char *path, char absolute[PATH_MAX],
                         struct error *error)
{
	char working[PATH_MAX] = "";

	if (*path == '/' || !directory)
		directory = "";
	if (*path != '/' && *directory != '/' && !getcwd(working, sizeof(working)))
		return bad_input(error, "cannot find the working directory: %m; give the list's "
		                        "absolute path");
	*absolute = '\0';
	if (!append_path(absolute, working) || !append_path(absolute, directory) ||
	    !append_path(absolute, path))
		return bad_input(error, "the path " WORD " is too long: move the list", path);
	if (!*absolute)
		snprintf(absolute, PATH_MAX, "/");
	return 0;
}

int list_compare(const void *a, const void *b)
{
	return strcmp(((const struct list *)a)->path, ((const struct list *)b)->path);
}

static int read_entries(struct shelf *shelf, struct list *list, struct error *error)
{
	SCOPED_FILE FILE *file = fopen(list->path, "re");

	if (!file)
		return bad_input(error, "cannot open the list %.600s: %m", list->path);
	if (list_read(file, MAX_LISTED_PREFIXES - shelf->prefix_count, shelf->arena, list, error))
		return -1;
	shelf->prefix_count += list->count;
	return 0;
}

int shelf_fetch(struct shelf *shelf, const char *path, struct list *list, struct error *error)
{
	char absolute[PATH_MAX];
	struct list wanted = {.path = absolute};

	if (make_absolute(shelf->directory, path, absolute, error))
		return -1;

	struct list **known = tfind(&wanted, &shelf->tree, list_compare);
	if (known) {
		*list = **known;
		return 0;
	}
	if (!shelf->paths_only && read_entries(shelf, &wanted, error))
		return -1;
	wanted.path = arena_copy(shelf->arena, absolute, strlen(absolute) + 1);

	const struct list *kept = arena_copy(shelf->arena, &wanted, sizeof(wanted));
	if (!wanted.path || !kept || !tsearch(kept, &shelf->tree, list_compare))
		return out_of_memory(error);
	*list = wanted;
	return 0;
}

static void leave_to_arena(void *list)
{
	(void)list;
}

void shelf_free(struct shelf *shelf)
{
	tdestroy(TAKE(shelf->tree), leave_to_arena);
}
