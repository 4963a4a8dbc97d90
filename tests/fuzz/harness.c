#include "harness.h"

#include <errno.h>

#include "policy/address.h"
#include "policy/plan.h"

/* These stand in for the C library's in the code under test. A path's last letter picks a list. */
FILE *pretend_fopen(const char *path, const char *mode)
{
	static const char *const lists[] = {"192.0.2.0/24\n192.0.2.7\n", "2001:db8::/32\n",
	                                    "10.0.0.0/8\n::1\n", "# empty\n", "<html>\n"};
	const size_t choice = (uint8_t)path[strlen(path) - 1] % (ARRAY_SIZE(lists) + 1);

	errno = ENOENT;
	if (choice == ARRAY_SIZE(lists))
		return NULL;
	return fmemopen((char *)lists[choice], strlen(lists[choice]), mode);
}

char *pretend_realpath(const char *path, const char *resolved)
{
	assert(!resolved);
	return strdup(path);
}

char *text_of(const uint8_t *data, size_t size)
{
	return strndup((const char *)data, size);
}

uint8_t *packed_form(const struct policy *policy, size_t *size)
{
	*size = policy_packed_size(policy);

	uint8_t *packed = calloc(1, *size);
	policy_pack(policy, packed);
	return packed;
}

void check_same(const struct policy *a, const struct policy *b)
{
	assert(a->count == b->count);
	assert(a->settings.mode == b->settings.mode && a->settings.sources == b->settings.sources);
	for (uint32_t i = 0; i < a->count; i++)
		assert(rule_equal(&a->rules[i], &b->rules[i]));
}

static void check_group(const struct plan *plan, const struct plan_group *group)
{
	assert(group->span_count && !group->spans[0].high && !group->spans[0].low);
	for (uint32_t i = 0; i < group->span_count; i++) {
		const struct plan_span *span = &group->spans[i];

		assert(span->target == NO_TARGET || span->target < plan->target_count);
		assert(!i || from_halves(span->high, span->low) >
		                     from_halves(span[-1].high, span[-1].low));
	}
}

static void check_plan(const struct policy *policy)
{
	SCOPED(plan_free) struct plan plan = {0};
	struct error error;

	if (plan_build(policy, &plan, &error))
		return;
	for (int i = 0; i < WEIR_DIRECTIONS * WEIR_FAMILIES; i++) {
		const struct plan_groups *groups =
		        &plan.groups[i / WEIR_FAMILIES][i % WEIR_FAMILIES];

		for (uint32_t j = 0; j < groups->count; j++)
			check_group(&plan, &groups->at[j]);
	}
	for (uint32_t i = 0; i < policy->count; i++) {
		const struct rule *allow = plan_idled_by(&plan, &policy->rules[i]);

		assert(!allow || allow->verb == WEIR_ALLOW);
	}
}

void check_policy(const struct policy *policy)
{
	size_t size;
	SCOPED_MEMORY uint8_t *packed = packed_form(policy, &size);
	SCOPED_POLICY again = {0};
	struct error error;
	const int status = policy_unpack(packed, size, &again, &error);

	assert(!status);
	check_same(policy, &again);
	check_plan(policy);
}
