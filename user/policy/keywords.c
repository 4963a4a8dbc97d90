#include "policy/keywords.h"

#include <netinet/in.h>
#include <strings.h>

#include "policy/format.h"

const struct keyword verb_keywords[] = {
        {"limit", WEIR_LIMIT}, {"allow", WEIR_ALLOW}, {"block", WEIR_BLOCK}, {0}};

const struct keyword direction_keywords[] = {{"in", WEIR_IN}, {"out", WEIR_OUT}, {0}};

const struct keyword side_keywords[] = {{"from", WEIR_FROM}, {"to", WEIR_TO}, {0}};

const struct keyword port_keywords[] = {{"sport", WEIR_FROM}, {"dport", WEIR_TO}, {0}};

const struct keyword protocol_keywords[] = {
        {"tcp", IPPROTO_TCP}, {"udp", IPPROTO_UDP}, {"icmp", PROTOCOL_ICMP}, {0}};

const struct keyword action_keywords[] = {
        {"drop", WEIR_DROP},   {"mark", WEIR_MARK}, {"dscp", WEIR_DSCP},       {"ecn", WEIR_ECN},
        {"delay", WEIR_DELAY}, {"ban", WEIR_BAN},   {"monitor", WEIR_MONITOR}, {0}};

const struct keyword dscp_keywords[] = {
        {"cs0", 0},   {"cs1", 8},   {"cs2", 16},  {"cs3", 24},  {"cs4", 32},  {"cs5", 40},
        {"cs6", 48},  {"cs7", 56},  {"af11", 10}, {"af12", 12}, {"af13", 14}, {"af21", 18},
        {"af22", 20}, {"af23", 22}, {"af31", 26}, {"af32", 28}, {"af33", 30}, {"af41", 34},
        {"af42", 36}, {"af43", 38}, {"ef", 46},   {"va", 44},   {"le", 1},    {"lephb", 1},
        {"be", 0},    {"df", 0},    {0}};

const struct keyword mode_keywords[] = {
        {"auto", MODE_AUTO}, {"xdp", MODE_XDP}, {"tc", MODE_TC}, {0}};

bool is_keyword(const char *word, const char *keyword)
{
	return (word[0] | 0x20) == keyword[0] && !strcasecmp(word, keyword);
}

int keyword_value(const struct keyword *keywords, const char *word)
{
	for (; keywords->name; keywords++)
		if (is_keyword(word, keywords->name))
			return keywords->value;
	return -1;
}

const char *keyword_name(const struct keyword *keywords, int value)
{
	while (keywords->name && keywords->value != value)
		keywords++;
	return keywords->name;
}

const char *verb_name(enum weir_verb verb)
{
	return keyword_name(verb_keywords, (int)verb);
}

const char *direction_name(enum weir_direction direction)
{
	return keyword_name(direction_keywords, (int)direction);
}

const char *side_name(enum weir_side side)
{
	return keyword_name(side_keywords, (int)side);
}

const char *action_name(enum weir_action action)
{
	return keyword_name(action_keywords, (int)action);
}

const char *mode_name(enum mode mode)
{
	return keyword_name(mode_keywords, (int)mode);
}
