/* Which hook an attachment uses, and why. */
#pragma once

#include "kernel/attachment.h"
#include "output/json.h"

const char *hook_name(enum weir_hook hook);
void print_hook(const char *label, const struct attachment *attachment);
/* The members "hook" and "hook_reason". */
void hook_json(struct json *json, const struct attachment *attachment);
