#include "cmd/help.h"

#include "base/scope.h"

#define TERM_WIDTH 28

const struct command_option global_options[GLOBAL_OPTIONS] = {
        [OPTION_JSON] = {"json", NULL, "print JSON"},
        [OPTION_DRY_RUN] = {"dry-run", NULL, "say what would change, and change nothing"},
        [OPTION_FORCE] = {"force", NULL, "make a change that weir has refused as unsafe"},
        [OPTION_HELP] = {"help", NULL, "describe weir, or one command"},
        [OPTION_VERSION] = {"version", NULL, "print the version"},
};

static void print_entry(const char *dashes, const char *name, const char *words,
                        const char *meaning)
{
	int width = printf("  %s%s%s%s", dashes, name, *words ? " " : "", words);

	if (width > TERM_WIDTH + 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", TERM_WIDTH + 4 - width, "", meaning);
}

static void print_options(const struct command_option *options, size_t count)
{
	for (size_t i = 0; i < count && options[i].name; i++)
		print_entry("--", options[i].name, options[i].value ? options[i].value : "",
		            options[i].help);
}

void print_overview(void)
{
	puts("Usage: weir [OPTION...] COMMAND [WORD...]\n\n"
	     "Limit what each address may send through a network interface.\n\n"
	     "Commands:");
	for (size_t i = 0; commands[i]; i++)
		print_entry("", commands[i]->name, commands[i]->usage, commands[i]->summary);
	puts("\nOptions, anywhere on the line:");
	print_options(global_options, GLOBAL_OPTIONS);
	puts("\nExamples:\n"
	     "  weir limit eth0 any 100mbit\n"
	     "  weir limit eth0 any tcp syn dport 22 10/min burst 20 ban 10min\n"
	     "  weir stats eth0\n\n"
	     "Exit status: 0 done, 1 the system refused or nothing is attached, 2 bad input.\n"
	     "See \"weir COMMAND --help\", weir(8) and weir.conf(5).");
}

void print_help(const struct command *command)
{
	printf("Usage: weir %s%s%s\n\n%s", command->name, *command->usage ? " " : "",
	       command->usage, command->help);
	if (command->options[0].name)
		puts("\nOptions:");
	print_options(command->options, MAX_COMMAND_OPTIONS);
	puts("\nExamples:");
	for (size_t i = 0; i < ARRAY_SIZE(command->examples) && command->examples[i]; i++)
		printf("  %s\n", command->examples[i]);
}

void print_version(struct json *json)
{
	if (!json) {
		puts("weir " WEIR_VERSION);
		return;
	}
	json_begin_object(json, NULL);
	json_string(json, "version", WEIR_VERSION);
	json_end(json);
}

int bad_usage(const struct invocation *call, struct error *error)
{
	const struct command *command = call->command;

	return bad_input(error, "usage: weir %s%s%s; see \"weir %s --help\"", command->name,
	                 *command->usage ? " " : "", command->usage, command->name);
}
