#include "top/view.h"

#include <string.h>
#include <sys/param.h>

#include "base/scope.h"
#include "policy/format.h"

const char *order_name(enum order order)
{
	static const char *const names[ORDERS] = {
	        [BY_EXCESS] = "excess",   [BY_OFFERED] = "offered", [BY_PASSED] = "passed",
	        [BY_DROPS] = "drops",     [BY_FILL] = "fill",       [BY_BAN] = "ban",
	        [BY_ADDRESS] = "address",
	};

	return names[order];
}

int order_parse(const char *name, enum order *order, struct error *error)
{
	for (enum order known = 0; known < ORDERS; known++) {
		if (!strcasecmp(name, order_name(known))) {
			*order = known;
			return 0;
		}
	}
	return bad_input(
	        error,
	        "cannot sort by \"%s\": choose excess, offered, passed, drops, fill, ban or "
	        "address",
	        name);
}

const struct rule *view_rule(const struct view *view, const struct row *row)
{
	return &engine_policy(view->attachment->engine)->rules[row->rule];
}

/* The heavier comes first. */
static double weight(const struct row *row, enum order order, enum weir_unit unit)
{
	switch (order) {
	case BY_EXCESS:
		return row->offered[unit] - row->passed[unit];
	case BY_OFFERED:
		return row->offered[unit];
	case BY_PASSED:
		return row->passed[unit];
	case BY_DROPS:
		return (double)row->drops;
	case BY_FILL:
		return -row->fill;
	case BY_BAN:
		return (double)row->ban_left_ns;
	default:
		return 0;
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;
	const struct view *view = context;
	const enum order orders[] = {view->order, BY_OFFERED, BY_DROPS};

	for (size_t i = 0; view->order != BY_ADDRESS && i < ARRAY_SIZE(orders); i++) {
		const double lead =
		        weight(a, orders[i], view->unit) - weight(b, orders[i], view->unit);

		if (lead != 0)
			return lead > 0 ? -1 : 1;
	}
	return memcmp(&a->address, &b->address, sizeof(a->address)) ?: (int)(a->rule - b->rule);
}

enum answer {
	UNASKED,
	YES,
	NO
};

struct filter {
	const struct view *view;
	bool is_prefix;
	bool may_be_in_address;
	struct prefix prefix;
	uint8_t *rule_answers; /* enum answer */
};

static bool rule_has_text(const struct filter *filter, const struct row *row)
{
	uint8_t *answer = &filter->rule_answers[row->rule];
	char text[RULE_TEXT_SIZE];

	if (*answer == UNASKED) {
		rule_format(view_rule(filter->view, row), RULE_SAVED, text);
		*answer = strcasestr(text, filter->view->filter) ? YES : NO;
	}
	return *answer == YES;
}

static bool passes(const struct filter *filter, const struct row *row)
{
	const bool is_source = row->kind == ROW_SOURCE;
	char text[PREFIX_TEXT_SIZE];

	if (!*filter->view->filter)
		return true;
	if (filter->is_prefix)
		return is_source && (prefix_contains(&filter->prefix, &row->address) ||
		                     prefix_contains(&row->address, &filter->prefix));
	return rule_has_text(filter, row) ||
	       (is_source && filter->may_be_in_address &&
	        strcasestr(prefix_format(&row->address, text), filter->view->filter));
}

static void keep_first(struct selection *selection, size_t limit, const struct view *view)
{
	qsort_r(selection->rows, selection->count, sizeof(const struct row *), compare_rows,
	        (void *)view);
	selection->count = MIN(selection->count, limit);
}

/* Gathers twice the limit, keeps the better half, and from then on skips what cannot beat it. */
static void gather(const struct filter *filter, size_t limit, struct selection *selection)
{
	const struct view *view = filter->view;
	const struct rows *rows = &view->sample->rows;
	const struct row *bar = NULL;

	for (const struct row *row = rows->at; row < rows->at + rows->count; row++) {
		if ((bar && compare_rows(&row, &bar, (void *)view) > 0) || !passes(filter, row))
			continue;
		selection->rows[selection->count++] = row;
		if (selection->count == 2 * limit) {
			keep_first(selection, limit, view);
			bar = selection->rows[limit - 1];
		}
	}
	keep_first(selection, limit, view);
}

int view_select(const struct view *view, size_t limit, struct selection *selection,
                struct error *error)
{
	limit = MIN(limit, view->sample->rows.count);
	if (!limit)
		return 0;

	SCOPED_MEMORY uint8_t *answers = calloc(engine_policy(view->attachment->engine)->count, 1);
	struct filter filter = {.view = view, .rule_answers = answers};
	struct error ignored;

	selection->rows = calloc(2 * limit, sizeof(const struct row *));
	if (!answers || !selection->rows)
		return out_of_memory(error);
	filter.is_prefix = !prefix_parse(view->filter, &filter.prefix, &ignored);
	filter.may_be_in_address = !view->filter[strspn(view->filter, "0123456789abcdefABCDEF.:/")];
	gather(&filter, limit, selection);
	return 0;
}

void selection_free(struct selection *selection)
{
	free(selection->rows);
}
