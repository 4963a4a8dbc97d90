/* @FILE lists, in the forms that feeds, ipset and spreadsheets give them. */
#pragma once

#include <stdio.h>

#include "policy/arena.h"
#include "policy/rule.h"

/* Fills in the prefixes of `list`, whose path errors name. Refuses more than `most` of them. */
int list_read(FILE *file, uint32_t most, struct arena *arena, struct list *list,
              struct error *error);
