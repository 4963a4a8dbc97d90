#include "base/scope.h"
#include "policy/format.h"
#include "policy/parser.h"
#include "policy/words.h"

static int parse_name(struct parser *parser, struct rule *rule)
{
	if (rule->name)
		return refuse_repeat(parser, "name");

	const char *name = take_value(parser, "the rule's name");
	if (!name)
		return -1;
	if (!*name || strlen(name) > MAX_NAME_BYTES)
		return bad_input(parser->error, "a name must have 1 to %d bytes", MAX_NAME_BYTES);
	rule->name = arena_copy(parser->shelf->arena, name, strlen(name) + 1);
	return rule->name ? 0 : out_of_memory(parser->error);
}

static int refuse_word(const struct parser *parser, const struct rule *rule)
{
	const char *word = peek(parser);

	if (keyword_value(direction_keywords, word) >= 0)
		return bad_input(parser->error,
		                 WORD " is out of place: write it before the address", word);
	if (rule->verb != WEIR_LIMIT)
		return bad_input(parser->error,
		                 "unexpected " WORD ": %s takes only to, from, a protocol, "
		                 "syn, sport, dport and name",
		                 word, verb_name(rule->verb));
	if (is_keyword(word, "burst") || is_keyword(word, "stepped"))
		return bad_input(parser->error,
		                 WORD " is out of place: write it once, straight after its rate",
		                 word);
	return bad_input(parser->error,
	                 "unexpected " WORD ": expected a protocol, sport, dport, per, a rate like "
	                 "100pps or 10mbit, total, an action or name",
	                 word);
}

static int refuse_stray_address(const struct parser *parser)
{
	const char *word = peek(parser);
	struct prefix address;

	if (!address_scan(word, strcspn(word, "/,-"), &address))
		return 0;
	return bad_input(parser->error,
	                 "unexpected " WORD ": join addresses with commas, or put to or from "
	                 "before that of the other end",
	                 word);
}

static int parse_clause(struct parser *parser, struct limit_draft *draft)
{
	struct rule *rule = draft->rule;

	if (refuse_stray_address(parser))
		return -1;

	int taken = rule->verb == WEIR_LIMIT ? parse_limit_clause(parser, draft) : 0;

	if (!taken)
		taken = parse_match_clause(parser, &rule->match);
	if (taken)
		return taken < 0 ? -1 : 0;
	return accept_word(parser, "name") ? parse_name(parser, rule) : refuse_word(parser, rule);
}

/* All that follows the verb, with the rates as they were written. */
static int parse_clauses(struct parser *parser, enum weir_verb verb, struct rule *rule, bool *bare)
{
	struct limit_draft draft = {.rule = rule, .rates = rule->own};

	*rule = (struct rule){.verb = verb, .per = {PER_DEFAULT, PER_DEFAULT}};
	if (parse_subject(parser, &rule->match))
		return -1;
	while (parser->count)
		if (parse_clause(parser, &draft))
			return -1;
	*bare = !draft.has_action && !has_rate(rule->own) && !has_rate(rule->total);
	return finish_match(parser, &rule->match) ? -1 : finish_per(parser, &draft);
}

/* Defaults, ranges, escapes and absolute paths all make a saved rule longer than it was typed. */
static bool fits_a_line(const struct rule *rule)
{
	enum {
		MOST_FOR_THE_REST = 512 + 4 * MAX_NAME_BYTES + WEIR_SIDES * 12 * MAX_PORT_RANGES
	};
	const struct who *who = &rule->match.who;
	size_t most = MOST_FOR_THE_REST + (size_t)who->prefix_count * PREFIX_TEXT_SIZE;
	char text[RULE_TEXT_SIZE];

	for (uint32_t i = 0; i < who->list_count; i++)
		most += 4 * strlen(who->lists[i].path) + strlen(",@\"\"");
	return most <= MAX_LINE_BYTES ||
	       strlen(rule_format(rule, RULE_SAVED, text)) <= MAX_LINE_BYTES;
}

static int parse_after_verb(struct parser *parser, enum weir_verb verb, struct rule *rule)
{
	struct rule read;
	bool bare;

	if (parse_clauses(parser, verb, &read, &bare) ||
	    (verb == WEIR_LIMIT && finish_rates(parser, &read)))
		return -1;
	if (!fits_a_line(&read))
		return refuse_long_rule(parser);
	*rule = read;
	return 0;
}

/* Returns the verb, or -1. */
static int parse_verb(struct parser *parser)
{
	const int verb = accept_one_of(parser, verb_keywords);

	if (verb < 0)
		return bad_input(parser->error,
		                 "a rule cannot start with " WORD ": write limit, allow or block",
		                 peek(parser));
	return verb;
}

int parse_rule(struct parser *parser, struct rule *rule)
{
	const int verb = parse_verb(parser);

	return verb < 0 ? -1 : parse_after_verb(parser, verb, rule);
}

int rule_parse_words(enum weir_verb verb, char *const *words, size_t count, struct arena *arena,
                     struct rule *rule, struct error *error)
{
	SCOPED(shelf_free) struct shelf shelf = {.arena = arena};
	struct parser parser = {words, count, &shelf, error};

	return parse_after_verb(&parser, verb, rule);
}

/* Makes `parser` read the words of `line`, from a copy in its arena. */
static int read_from_line(struct parser *parser, const char *line, char *words[MAX_WORDS])
{
	char *copy = arena_copy(parser->shelf->arena, line, strlen(line) + 1);

	if (!copy)
		return out_of_memory(parser->error);

	const int count = words_split(copy, words, parser->error);
	parser->words = words;
	parser->count = (size_t)count;
	return count < 0 ? -1 : 0;
}

int rule_parse_line(const char *line, struct arena *arena, struct rule *rule, struct error *error)
{
	SCOPED(shelf_free) struct shelf shelf = {.arena = arena};
	struct parser parser = {.shelf = &shelf, .error = error};
	char *words[MAX_WORDS];

	return read_from_line(&parser, line, words) ? -1 : parse_rule(&parser, rule);
}

static int parse_removal(struct parser *parser, struct removal *removal)
{
	removal->by_name = accept_word(parser, "name");
	if (removal->by_name) {
		if (parse_name(parser, &removal->rule))
			return -1;
		if (parser->count)
			return bad_input(parser->error,
			                 "unexpected " WORD
			                 " after the name: quote a name with spaces",
			                 peek(parser));
		return 0;
	}

	const int verb = accept_one_of(parser, verb_keywords);
	if (verb < 0)
		return bad_input(parser->error, "say which rule to remove: start with limit, allow "
		                                "or block as save prints it, or write name NAME");
	return parse_clauses(parser, verb, &removal->rule, &removal->bare);
}

int removal_parse(char *const *words, size_t count, struct arena *arena, struct removal *removal,
                  struct error *error)
{
	SCOPED(shelf_free) struct shelf shelf = {.arena = arena, .paths_only = true};
	struct parser parser = {words, count, &shelf, error};
	char *line_words[MAX_WORDS];
	struct removal read = {0};

	if ((count == 1 && read_from_line(&parser, words[0], line_words)) ||
	    parse_removal(&parser, &read))
		return -1;
	*removal = read;
	return 0;
}
