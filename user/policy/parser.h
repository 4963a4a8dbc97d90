/* What the parts of the rule parser share. */
#pragma once

#include "policy/address.h"
#include "policy/bounds.h"
#include "policy/keywords.h"
#include "policy/parse.h"
#include "policy/shelf.h"

struct parser {
	char *const *words; /* those not yet taken */
	size_t count;
	struct shelf *shelf; /* its arena takes all that the rule points to */
	struct error *error;
};

/* The next word, or "" at the end. */
static inline const char *peek(const struct parser *parser)
{
	return parser->count ? *parser->words : "";
}

static inline const char *take(struct parser *parser)
{
	parser->count--;
	return *parser->words++;
}

/* Takes the next word if it is `keyword`. */
static inline bool accept_word(struct parser *parser, const char *keyword)
{
	return is_keyword(peek(parser), keyword) && take(parser);
}

/* Takes the next word if it is one of `keywords`. Returns its value, or -1. */
static inline int accept_one_of(struct parser *parser, const struct keyword *keywords)
{
	const int value = keyword_value(keywords, peek(parser));

	if (value >= 0)
		take(parser);
	return value;
}

/* Takes the word that the last one calls for, which is `what`. Returns NULL if there is none. */
static inline const char *take_value(struct parser *parser, const char *what)
{
	if (parser->count)
		return take(parser);
	error_set(parser->error, STATUS_BAD_INPUT, "%s needs %s after it", parser->words[-1], what);
	return NULL;
}

/* Refuses the word just taken. */
static inline int refuse_repeat(const struct parser *parser, const char *what)
{
	return bad_input(parser->error, WORD " is a second %s: a rule has only one",
	                 parser->words[-1], what);
}

static inline int refuse_long_rule(const struct parser *parser)
{
	return bad_input(parser->error,
	                 "written in full, the rule is longer than %d bytes: put its addresses in "
	                 "a list, and name that as @FILE",
	                 MAX_LINE_BYTES);
}

/* A clause returns 1 if the next words were its own, 0 if they are not, or -1. */
static inline int clause_taken(int status)
{
	return status ? -1 : 1;
}

int parse_who(struct parser *parser, struct who *who);

/* The start of a match, up to and including WHO. */
int parse_subject(struct parser *parser, struct match *match);
/* A clause for the rest of it. */
int parse_match_clause(struct parser *parser, struct match *match);
/* Fills in what the clauses imply. */
int finish_match(struct parser *parser, struct match *match);

/* The clauses that only a limit has, as far as they have been read. */
struct limit_draft {
	struct rule *rule;
	struct rate *rates; /* where the next rate goes */
	uint8_t per[WEIR_FAMILIES];
	uint8_t per_count;
	bool has_action;
};

int parse_limit_clause(struct parser *parser, struct limit_draft *draft);
/* Gives each length of `per` its family. */
int finish_per(struct parser *parser, const struct limit_draft *draft);
/* Fills in the default bursts, and checks the rates. */
int finish_rates(struct parser *parser, struct rule *rule);

/* A whole rule, from its verb on. */
int parse_rule(struct parser *parser, struct rule *rule);
/* What follows `attach`. */
int parse_settings(struct parser *parser, struct settings *settings, struct settings_given *given);
