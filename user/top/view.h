/* Which rows are shown, and in what order. */
#pragma once

#include "kernel/attachment.h"
#include "top/sample.h"

#define FILTER_SIZE 128

enum order {
	BY_EXCESS, /* offered less passed */
	BY_OFFERED,
	BY_PASSED,
	BY_DROPS,
	BY_FILL,
	BY_BAN,
	BY_ADDRESS,
	ORDERS,
};

struct view {
	const struct attachment *attachment;
	const struct sample *sample;
	enum order order;
	enum weir_unit unit; /* of the rates shown and sorted by */
	/* An address or prefix that sources must overlap; else text in the address or the rule. */
	char filter[FILTER_SIZE];
};

struct selection {
	const struct row **rows;
	size_t count;
};

const char *order_name(enum order order);
int order_parse(const char *name, enum order *order, struct error *error);

/* The first `limit` rows that pass the filter. `selection` starts all zero. */
int view_select(const struct view *view, size_t limit, struct selection *selection,
                struct error *error);
void selection_free(struct selection *selection);

const struct rule *view_rule(const struct view *view, const struct row *row);
