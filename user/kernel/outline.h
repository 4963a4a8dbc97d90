/* A coarse picture of the packets that a direction's rules cover. */
#pragma once

#include "policy/plan.h"
#include "shared/shape.h"

bool groups_cover_all(const struct plan_groups *groups);
/* Returns whether it leaves out enough to be worth a look. */
bool outline_draw(const struct plan_groups *groups, struct weir_outline *outline);
