/* A first pass over a capture that does not record directions, to find the host that took it. */
#pragma once

#include "replay/sides.h"

struct survey;

/* NULL when out of memory. Its size is fixed; free() releases it. */
struct survey *survey_create(void);
void survey_add(struct survey *survey, const struct packet *packet);

/* Fills in `sides`. Refuses a capture of both directions in which they cannot be told apart. */
int survey_conclude(const struct survey *survey, struct sides *sides, struct error *error);
