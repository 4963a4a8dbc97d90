/* The values of a command's options. Each leaves `value` as it is if the option was not given. */
#pragma once

#include "cmd/command.h"

int option_number(const struct invocation *call, size_t option, uint32_t least, uint32_t *value,
                  struct error *error);
int option_time(const struct invocation *call, size_t option, uint64_t *value, struct error *error);
