/* What a command is, and what it is run with. */
#pragma once

#include "base/error.h"
#include "output/json.h"

#define MAX_COMMAND_OPTIONS 6
#define ANY_NUMBER SIZE_MAX

struct command_option {
	const char *name;  /* without its dashes */
	const char *value; /* what --help calls its value, or NULL if it takes none */
	const char *help;
};

struct invocation {
	const struct command *command;
	char **words; /* those after the command's name, less the options */
	size_t word_count;
	struct json *json; /* writes to stdout; NULL without --json */
	bool dry_run;
	bool force;
	/* Beside command->options: the value, "" for one that takes none, NULL if not given. */
	const char *options[MAX_COMMAND_OPTIONS];
};

struct command {
	const char *name;
	const char *usage;   /* of the words after the name */
	const char *summary; /* at most 48 columns, in lower case */
	const char *help;    /* paragraphs of at most 80 columns, ending in a newline */
	const char *examples[6];
	size_t min_words;
	size_t max_words;
	/* Two commands may share an option's name if both or neither take a value. */
	struct command_option options[MAX_COMMAND_OPTIONS];
	/* Prints results on stdout. main() reports a failure, and checks that stdout was written.
	 */
	int (*run)(const struct invocation *call, struct error *error);
};

/* In the order of --help, ending in NULL. A command is defined in its file, and listed there. */
extern const struct command *const commands[];

/* Fails with the usage of the command. */
int bad_usage(const struct invocation *call, struct error *error);
