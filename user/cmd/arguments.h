/* From the command line to a command. */
#pragma once

#include "cmd/command.h"

/*
 * Does what the command line asks, and reorders `argv`. `call` starts all zero; its `json` is set
 * if --json is given, even when the rest of the line is wrong.
 */
int run_arguments(int argc, char **argv, struct json *json, struct invocation *call,
                  struct error *error);
