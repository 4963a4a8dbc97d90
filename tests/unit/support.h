/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/scope.h"
#include "policy/format.h"
#include "policy/parse.h"
#include "policy/plan.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define SCOPED_POLICY SCOPED(policy_free) struct policy
#define SCOPED_PLAN SCOPED(plan_free) struct plan
#define SCOPED_ARENA SCOPED(arena_free) struct arena

/* Runs the tests in a scratch directory, which is removed afterwards. */
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Where each call leaves its failure. */
extern struct error failure;

/* Fails the test, with the error's text, unless `status` is 0. */
void must(int status);
/* Fails the test unless `status` refuses `input` as bad, with `cause` among its words. */
void must_refuse(int status, const char *input, const char *cause);

struct example {
	const char *input;
	const char *expected;
};

struct policy policy_of(const char *text);
struct prefix prefix_of(const char *text);
/* Valid until the next call. */
const char *saved(const struct rule *rule);
/* The caller frees it. */
char *saved_policy(const struct policy *policy);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *text);

/* Text that grows with each fprintf() to `out`. text_of() returns it as it stands. */
struct draft {
	FILE *out;
	char *text;
	size_t size;
};

#define DRAFT(name)                                                                                \
	SCOPED(draft_free) struct draft name = {0};                                                \
	(name).out = open_memstream(&(name).text, &(name).size)
const char *text_of(struct draft *draft);
void draft_free(struct draft *draft);

/* The same numbers on every run. */
uint64_t random_below(uint64_t bound);
#define ONE_OF(array) ((array)[random_below(ARRAY_SIZE(array))])
