/* The words that stand for numbers in a rule. */
#pragma once

#include <stdbool.h>

struct keyword {
	const char *name;
	int value;
};

/* Each ends with a keyword without a name. Of two names for a value, the first is written. */
extern const struct keyword verb_keywords[];
extern const struct keyword direction_keywords[];
extern const struct keyword side_keywords[];
extern const struct keyword port_keywords[]; /* by side */
extern const struct keyword protocol_keywords[];
extern const struct keyword action_keywords[];
extern const struct keyword dscp_keywords[];
extern const struct keyword mode_keywords[];

/* Whether `word` is `keyword`, in either letter case. */
bool is_keyword(const char *word, const char *keyword);
/* Returns -1 if `word` is none of them. */
int keyword_value(const struct keyword *keywords, const char *word);
/* Returns NULL if `value` has no name. */
const char *keyword_name(const struct keyword *keywords, int value);
