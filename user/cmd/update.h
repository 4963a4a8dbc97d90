/*
 * The path that every change of policy takes: update_begin(), an edit of `current` into `next`,
 * update_commit(), and the command's own words between the two halves of the report.
 */
#pragma once

#include "cmd/command.h"
#include "cmd/device.h"

/* Starts as {.call = call}, whose first word is the interface. */
struct update {
	const struct invocation *call;
	struct attachment attachment;
	enum weir_hook old_hook;
	const struct policy *current; /* without rules if nothing is attached */
	struct policy next;
	struct plan plan; /* of `next`; update_commit() builds it unless the command has */
	bool rules_differ;
	bool cannot_block; /* no block came and no allow went: the guard need not look */
	bool committed;    /* or would have been, but for --dry-run */
};

#define SCOPED_UPDATE SCOPED(update_close)

/* Keeps other changes waiting until update_commit() succeeds, or update_close(). */
int update_begin(struct update *update, struct error *error);
/* Leaves the kernel alone if it already enforces `next` as this weir would. */
int update_commit(struct update *update, struct error *error);
void update_close(struct update *update);

/* Says what became of the hook and the settings. With --json it begins the document. */
void update_report_begin(const struct update *update);

/* The two ends of the report of any command that changes something. */
void outcome_begin(const struct invocation *call, bool changed);
void outcome_end(const struct invocation *call);
