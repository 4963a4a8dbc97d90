/* The form in which an attachment stores its policy, the entries of its lists included. */
#pragma once

#include "policy/policy.h"

size_t policy_packed_size(const struct policy *policy);
/* Writes policy_packed_size() bytes to `out`, which is zeroed and aligned to 8. */
void policy_pack(const struct policy *policy, void *out);
/*
 * Refuses a version that it does not know, and ignores padding after the end. `policy` does not
 * refer to `packed` afterwards.
 */
int policy_unpack(const void *packed, size_t size, struct policy *policy, struct error *error);
