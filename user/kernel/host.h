/* What every command needs of the machine. */
#pragma once

#include "base/error.h"

/* Refuses a kernel that is too old, and a user who may not open BPF programs. */
int host_check(struct error *error);
