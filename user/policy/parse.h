/*
 * Words to rules. A rule owns no memory: its names and addresses go to an arena, which must
 * outlive it. Keywords and units are read in either letter case.
 */
#pragma once

#include "policy/edit.h"

/*
 * `words` follow the verb, as they follow DEV on the command line, and are taken as they are, with
 * no quoting. Reads the lists that the rule names, relative to the working directory.
 */
int rule_parse_words(enum weir_verb verb, char *const *words, size_t count, struct arena *arena,
                     struct rule *rule, struct error *error);
/* The same for a line of a policy file, verb included. */
int rule_parse_line(const char *line, struct arena *arena, struct rule *rule, struct error *error);

/* `words` follow `attach DEV`. Settings that they do not name keep the value that they have. */
int settings_parse(char *const *words, size_t count, struct settings *settings,
                   struct error *error);

/*
 * `words` follow `remove DEV`: a rule, a verb and a match, or `name NAME`. A lone word is read as a
 * line of a policy file. Opens no list.
 */
int removal_parse(char *const *words, size_t count, struct arena *arena, struct removal *removal,
                  struct error *error);

/* Which settings a policy file gives. It has the default for the others. */
struct settings_given {
	bool mode;
	bool sources;
};

/*
 * Reads a policy file, or standard input for "-". `policy` starts all zero and is untouched on
 * failure; `given` may be NULL. Only plan_build() finds rules that contradict each other.
 */
int policy_read(const char *path, struct policy *policy, struct settings_given *given,
                struct error *error);
/* The same for the text of such a file, with lists relative to the working directory. */
int policy_parse(const char *text, struct policy *policy, struct error *error);

/* Takes the settings that the file did not give from `current`. */
void settings_inherit(struct settings *settings, struct settings_given given,
                      const struct settings *current);
/* What errors call the policy file at `path`. */
const char *policy_file_name(const char *path);
