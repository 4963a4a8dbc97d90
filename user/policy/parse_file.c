#include <libgen.h>
#include <sys/stat.h>

#include "base/scope.h"
#include "policy/check.h"
#include "policy/lines.h"
#include "policy/pairing.h"
#include "policy/parser.h"
#include "policy/words.h"

struct policy_draft {
	struct policy policy;
	uint32_t capacity;
	struct settings_given given;
	uint32_t attach_line;
	struct census census;
	struct shelf shelf;
};

static void draft_free(struct policy_draft *draft)
{
	shelf_free(&draft->shelf);
	policy_free(&draft->policy);
}

static int add_rule(struct policy_draft *draft, const struct rule *rule, struct error *error)
{
	struct policy *policy = &draft->policy;

	if (census_add(&draft->census, rule, error))
		return -1;
	if (policy->count == draft->capacity) {
		struct rule *rules =
		        bulk_grow(policy->rules, sizeof(*rules), &draft->capacity, WEIR_MAX_RULES);

		if (!rules)
			return out_of_memory(error);
		policy->rules = rules;
	}
	policy->rules[policy->count++] = *rule;
	return 0;
}

static int read_attach(struct parser *parser, uint32_t number, struct policy_draft *draft)
{
	if (draft->attach_line)
		return bad_input(parser->error, "line %u is an attach line too: make the two one",
		                 draft->attach_line);
	draft->attach_line = number;
	return parse_settings(parser, &draft->policy.settings, &draft->given);
}

static int read_line(char *line, uint32_t number, void *context, struct error *error)
{
	struct policy_draft *draft = context;
	char *words[MAX_WORDS];
	const int count = words_split(line, words, error);
	struct parser parser = {words, (size_t)count, &draft->shelf, error};
	struct rule rule;

	if (count <= 0)
		return count;
	if (accept_word(&parser, "attach"))
		return read_attach(&parser, number, draft);
	if (parse_rule(&parser, &rule))
		return -1;
	rule.line = number;
	return add_rule(draft, &rule, error);
}

struct policy_source {
	FILE *file;
	const char *name;
	const char *directory;
};

static int read_source(struct policy_source source, struct policy *policy,
                       struct settings_given *given, struct error *error)
{
	SCOPED(draft_free) struct policy_draft draft = {.policy.settings = DEFAULT_SETTINGS};

	draft.shelf = (struct shelf){.arena = &draft.policy.arena, .directory = source.directory};
	if (lines_each(source.file, source.name, read_line, &draft, error) ||
	    refuse_twins(&draft.policy, source.name, error))
		return -1;
	if (given)
		*given = draft.given;
	*policy = draft.policy;
	draft.policy = (struct policy){0};
	return 0;
}

const char *policy_file_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

int policy_read(const char *path, struct policy *policy, struct settings_given *given,
                struct error *error)
{
	struct policy_source source = {.file = stdin, .name = policy_file_name(path)};

	if (!strcmp(path, "-"))
		return read_source(source, policy, given, error);

	SCOPED_MEMORY char *copy = strdup(path);
	SCOPED_FILE FILE *file = fopen(path, "re");
	struct stat status;

	if (!file || fstat(fileno(file), &status))
		return bad_input(error, "cannot open %.600s: %m", path);
	if (!copy)
		return out_of_memory(error);
	source.file = file;
	/* A pipe, such as the shell's <(...), has no lists beside it. */
	if (S_ISREG(status.st_mode))
		source.directory = dirname(copy);
	return read_source(source, policy, given, error);
}

int policy_parse(const char *text, struct policy *policy, struct error *error)
{
	SCOPED_FILE FILE *file = fmemopen((char *)text, strlen(text), "r");

	if (!file)
		return out_of_memory(error);
	return read_source((struct policy_source){.file = file, .name = "policy"}, policy, NULL,
	                   error);
}
