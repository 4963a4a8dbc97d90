/* Any text is refused, or is a policy that can be saved, stored, planned and taken apart. */
#include "harness.h"

static void check_saving(const struct policy *policy)
{
	SCOPED_POLICY again = {0};
	SCOPED_MEMORY char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	struct error error;

	policy_write(policy, out);
	fclose(out);
	for (const char *at = text; *at; at++)
		assert(*at == '\n' || ((uint8_t)*at >= ' ' && *at != 0x7f));

	const int status = policy_parse(text, &again, &error);
	assert(!status);
	check_same(policy, &again);
}

static void check_removal(const struct policy *policy, const struct rule *rule,
                          enum rule_style style)
{
	char text[RULE_TEXT_SIZE];
	char *words[] = {rule_format(rule, style, text)};
	SCOPED(arena_free) struct arena arena = {0};
	SCOPED_POLICY next = {0};
	struct removal removal;
	struct removed removed;
	struct error error;
	const bool failed = removal_parse(words, 1, &arena, &removal, &error) ||
	                    policy_remove(policy, &removal, &next, &removed, &error);

	assert(!failed && removed.count == 1 && removed.rules[0] == rule);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED_MEMORY char *text = text_of(data, size);
	SCOPED_POLICY policy = {0};
	struct error error;

	if (policy_parse(text, &policy, &error)) {
		assert(error.status == STATUS_BAD_INPUT);
		return 0;
	}
	check_saving(&policy);
	check_policy(&policy);
	for (uint32_t i = 0; i < policy.count; i++) {
		check_removal(&policy, &policy.rules[i], RULE_SAVED);
		check_removal(&policy, &policy.rules[i], RULE_IDENTITY);
	}
	return 0;
}
