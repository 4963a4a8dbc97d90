#include "policy/parser.h"
#include "policy/quantity.h"

static int parse_mode(struct parser *parser, struct settings *settings)
{
	const char *word = take_value(parser, "auto, xdp or tc");

	if (!word)
		return -1;

	const int mode = keyword_value(mode_keywords, word);
	if (mode < 0)
		return bad_input(parser->error, WORD " is not a mode: write auto, xdp or tc", word);
	settings->mode = (uint8_t)mode;
	return 0;
}

static int parse_sources(struct parser *parser, struct settings *settings)
{
	const char *word = take_value(parser, "a number");

	if (!word)
		return -1;
	if (!number_scan(word, WEIR_MAX_SOURCES, &settings->sources) ||
	    settings->sources < WEIR_MIN_SOURCES)
		return bad_input(parser->error,
		                 "sources " WORD " is out of range: write a number from %d to %d",
		                 word, WEIR_MIN_SOURCES, WEIR_MAX_SOURCES);
	return 0;
}

static int parse_setting(struct parser *parser, struct settings *settings,
                         struct settings_given *given)
{
	if (!given->mode && accept_word(parser, "mode")) {
		given->mode = true;
		return parse_mode(parser, settings);
	}
	if (!given->sources && accept_word(parser, "sources")) {
		given->sources = true;
		return parse_sources(parser, settings);
	}
	return bad_input(parser->error,
	                 "unexpected " WORD
	                 ": attach takes mode auto|xdp|tc and sources N, once each",
	                 peek(parser));
}

int parse_settings(struct parser *parser, struct settings *settings, struct settings_given *given)
{
	struct settings read = *settings;

	while (parser->count)
		if (parse_setting(parser, &read, given))
			return -1;
	*settings = read;
	return 0;
}

int settings_parse(char *const *words, size_t count, struct settings *settings, struct error *error)
{
	struct parser parser = {.words = words, .count = count, .error = error};

	return parse_settings(&parser, settings, &(struct settings_given){0});
}

void settings_inherit(struct settings *settings, struct settings_given given,
                      const struct settings *current)
{
	if (!given.mode)
		settings->mode = current->mode;
	if (!given.sources)
		settings->sources = current->sources;
}
