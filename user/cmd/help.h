/* --help and --version, written from the tables of commands and options. */
#pragma once

#include "cmd/command.h"

enum global_option {
	OPTION_JSON,
	OPTION_DRY_RUN,
	OPTION_FORCE,
	OPTION_HELP,
	OPTION_VERSION,
	GLOBAL_OPTIONS,
};

extern const struct command_option global_options[GLOBAL_OPTIONS];

/* For the help of the commands that take a match. */
#define MATCH_HELP                                                                                 \
	"MATCH   [in|out] [from|to] WHO [to|from PREFIX] [tcp|udp|icmp|proto N] [syn]\n"           \
	"        [sport PORTS] [dport PORTS]\n"                                                    \
	"WHO     any, or a comma-separated list of ADDRESS, PREFIX, FIRST-LAST, @FILE\n"

void print_overview(void);
void print_help(const struct command *command);
/* `json` may be NULL. */
void print_version(struct json *json);
