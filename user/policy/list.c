#include "policy/list.h"

#include "base/scope.h"
#include "policy/check.h"
#include "policy/claim.h"
#include "policy/lines.h"
#include "policy/list_line.h"

#define MAX_TITLES 20

struct list_draft {
	struct claim *claims;
	uint32_t count;
	uint32_t capacity;
	uint32_t most;
	uint32_t title_count;
	uint32_t first_title_line;
};

static void draft_free(const struct list_draft *draft)
{
	free(draft->claims);
}

static int add_prefix(struct list_draft *draft, const struct prefix *prefix, struct error *error)
{
	if (draft->count == draft->most)
		return refuse_too_many_listed(error);
	if (draft->count == draft->capacity) {
		struct claim *claims =
		        bulk_grow(draft->claims, sizeof(*claims), &draft->capacity, draft->most);

		if (!claims)
			return out_of_memory(error);
		draft->claims = claims;
	}
	draft->claims[draft->count++] = claim_of(prefix);
	return 0;
}

static int add_entry(struct list_draft *draft, const char *text, struct error *error)
{
	struct prefix prefixes[MAX_RANGE_PREFIXES];
	const int count = range_parse(text, prefixes, error);

	for (int i = 0; i < count; i++)
		if (add_prefix(draft, &prefixes[i], error))
			return -1;
	return count < 0 ? -1 : 0;
}

static int read_line(char *line, uint32_t number, void *context, struct error *error)
{
	struct list_draft *draft = context;
	struct list_line parsed;

	if (list_line_parse(line, &parsed, error))
		return -1;
	if (parsed.kind == LIST_BLANK)
		return 0;
	if (parsed.kind == LIST_TITLE && !draft->count && draft->title_count < MAX_TITLES) {
		if (!draft->title_count++)
			draft->first_title_line = number;
		return 0;
	}
	return add_entry(draft, parsed.text, error);
}

static int keep_distinct(const struct list_draft *draft, struct arena *arena, struct list *list,
                         struct error *error)
{
	list->count = 0;
	list->prefixes = arena_take(arena, draft->count * sizeof(*list->prefixes));
	if (!list->prefixes)
		return out_of_memory(error);
	for (uint32_t i = 0; i < draft->count; i++)
		if (!i || !same_prefix(&draft->claims[i - 1], &draft->claims[i]))
			list->prefixes[list->count++] = claim_prefix(&draft->claims[i]);
	return 0;
}

int list_read(FILE *file, uint32_t most, struct arena *arena, struct list *list,
              struct error *error)
{
	SCOPED(draft_free) struct list_draft draft = {.most = most};

	if (lines_each(file, list->path, read_line, &draft, error))
		return -1;
	/* This is how "404 Not Found" looks, which --force must not turn into an empty list. */
	if (!draft.count && draft.title_count)
		return bad_input(error,
		                 "%.600s:%u: there is text here but no address in the file: check "
		                 "the download, or start comments with #",
		                 list->path, draft.first_title_line);
	if (claims_sort(draft.claims, draft.count, error))
		return -1;
	return keep_distinct(&draft, arena, list, error);
}
