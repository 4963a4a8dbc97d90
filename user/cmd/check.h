/* What `check` does, for the commands that go on to use the file. */
#pragma once

#include "policy/parse.h"
#include "policy/plan.h"

/* `policy` and `plan` start all zero, and need freeing after a failure too. `given` may be NULL. */
int read_and_plan(const char *path, struct policy *policy, struct settings_given *given,
                  struct plan *plan, struct error *error);
