#include "support.h"

#include <ftw.h>

struct error failure;

static char scratch[] = "/tmp/weir-unit-XXXXXX";

int enter_scratch(__attribute__((unused)) void **state)
{
	return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *walk)
{
	return remove(path);
}

int leave_scratch(__attribute__((unused)) void **state)
{
	return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void must(int status)
{
	if (status)
		fail_msg("%s", failure.text);
}

void must_refuse(int status, const char *input, const char *cause)
{
	if (status != -1)
		fail_msg("accepted: %.200s", input);
	if (!strstr(failure.text, cause))
		fail_msg("%.200s: expected \"%s\" in: %s", input, cause, failure.text);
	assert_int_equal(failure.status, STATUS_BAD_INPUT);
}

struct policy policy_of(const char *text)
{
	struct policy policy = {0};

	if (policy_parse(text, &policy, &failure))
		fail_msg("%s in: %.500s", failure.text, text);
	return policy;
}

struct prefix prefix_of(const char *text)
{
	struct prefix prefix = {0};

	must(prefix_parse(text, &prefix, &failure));
	return prefix;
}

const char *saved(const struct rule *rule)
{
	static char text[RULE_TEXT_SIZE];

	return rule_format(rule, RULE_SAVED, text);
}

char *saved_policy(const struct policy *policy)
{
	DRAFT(draft);

	policy_write(policy, draft.out);
	return strdup(text_of(&draft));
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
	SCOPED_FILE FILE *file = fopen(path, "we");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
}

void write_file(const char *path, const char *text)
{
	write_bytes(path, text, strlen(text));
}

const char *text_of(struct draft *draft)
{
	assert_int_equal(fflush(draft->out), 0);
	return draft->text;
}

void draft_free(struct draft *draft)
{
	fclose(draft->out);
	free(draft->text);
}

uint64_t random_below(uint64_t bound)
{
	static unsigned short seed[3] = {0x77, 0xe1, 0xd1};
	const uint64_t high = (uint32_t)jrand48(seed);

	return (high << 32 | (uint32_t)jrand48(seed) >> 1) / 2 % bound;
}
