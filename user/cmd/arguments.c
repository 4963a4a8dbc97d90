#include "cmd/arguments.h"

#include <assert.h>
#include <getopt.h>
#include <string.h>

#include "base/scope.h"
#include "cmd/help.h"

#define MAX_OPTIONS 32

/* What getopt_long() returns. */
enum {
	FOUND_WORD = 1,
	FOUND_HELP = 'h',
	LACKS_VALUE = ':',
	FOUND_FIRST_OPTION = 256,
};

/* Options may come before the command, so those of every command are read. The global lead. */
struct line {
	struct option known[MAX_OPTIONS + 1];
	const char *values[MAX_OPTIONS];
	size_t known_count;
	char **words;
	size_t word_count;
};

static size_t find_option(const struct line *line, const char *name)
{
	size_t index = 0;

	while (index < line->known_count && strcmp(line->known[index].name, name) != 0)
		index++;
	return index;
}

static void learn_options(struct line *line, const struct command_option *options, size_t count)
{
	for (size_t i = 0; i < count && options[i].name; i++) {
		const size_t index = find_option(line, options[i].name);

		assert(index < MAX_OPTIONS);
		line->known[index] = (struct option){
		        .name = options[i].name,
		        .has_arg = options[i].value ? required_argument : no_argument,
		        .val = FOUND_FIRST_OPTION + (int)index,
		};
		line->known_count += index == line->known_count;
	}
}

/* Reads on past a mistake, to see a --json or --help behind it. */
static int read_line(int argc, char **argv, struct line *line, struct error *error)
{
	int result = 0;

	line->words = argv + 1;
	for (;;) {
		const char *word = optind < argc ? argv[optind] : "";
		const int found = getopt_long(argc, argv, "-:h", line->known, NULL);

		if (found < 0)
			break;
		if (found == FOUND_WORD)
			line->words[line->word_count++] = optarg;
		else if (found == FOUND_HELP && !strcmp(word, "-h"))
			line->values[OPTION_HELP] = "";
		else if (found >= FOUND_FIRST_OPTION)
			line->values[found - FOUND_FIRST_OPTION] = optarg ? optarg : "";
		else if (result == 0 && found == LACKS_VALUE)
			result = bad_input(error, "%s needs a value; see \"weir --help\"", word);
		else if (result == 0)
			result = bad_input(
			        error, "\"%.100s\" is not an option; see \"weir --help\"", word);
	}
	while (optind < argc)
		line->words[line->word_count++] = argv[optind++];
	return result;
}

static int take_command(const char *name, struct invocation *call, struct error *error)
{
	for (size_t i = 0; commands[i]; i++) {
		if (!strcmp(commands[i]->name, name)) {
			call->command = commands[i];
			return 0;
		}
	}
	return bad_input(error, "\"%.100s\" is not a command; \"weir --help\" lists them", name);
}

static int take_options(struct line *line, struct invocation *call, struct error *error)
{
	const struct command *command = call->command;

	call->dry_run = line->values[OPTION_DRY_RUN];
	call->force = line->values[OPTION_FORCE];
	for (size_t i = 0; i < MAX_COMMAND_OPTIONS && command->options[i].name; i++)
		call->options[i] = TAKE(line->values[find_option(line, command->options[i].name)]);
	for (size_t i = GLOBAL_OPTIONS; i < line->known_count; i++)
		if (line->values[i])
			return bad_input(error, "%s has no option --%s; see \"weir %s --help\"",
			                 command->name, line->known[i].name, command->name);
	return 0;
}

static int run_command(struct line *line, struct invocation *call, struct error *error)
{
	if (line->word_count == 0)
		return bad_input(error, "no command given; \"weir --help\" lists them");
	if (take_command(line->words[0], call, error) < 0 || take_options(line, call, error) < 0)
		return -1;
	call->words = line->words + 1;
	call->word_count = line->word_count - 1;
	if (call->word_count < call->command->min_words ||
	    call->word_count > call->command->max_words)
		return bad_usage(call, error);
	return call->command->run(call, error);
}

static int run_help(char **words, size_t count, struct invocation *call, struct error *error)
{
	if (count == 0)
		print_overview();
	else if (take_command(words[0], call, error) < 0)
		return -1;
	else
		print_help(call->command);
	return 0;
}

int run_arguments(int argc, char **argv, struct json *json, struct invocation *call,
                  struct error *error)
{
	struct line line = {0};

	learn_options(&line, global_options, GLOBAL_OPTIONS);
	for (size_t i = 0; commands[i]; i++)
		learn_options(&line, commands[i]->options, MAX_COMMAND_OPTIONS);

	const int result = read_line(argc, argv, &line, error);

	call->json = line.values[OPTION_JSON] ? json : NULL;
	if (line.word_count > 0 && !strcmp(line.words[0], "help"))
		return run_help(line.words + 1, line.word_count - 1, call, error);
	if (line.values[OPTION_HELP])
		return run_help(line.words, line.word_count, call, error);
	if (result < 0)
		return -1;
	if (!line.values[OPTION_VERSION])
		return run_command(&line, call, error);
	print_version(call->json);
	return 0;
}
