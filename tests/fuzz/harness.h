/* What the fuzz targets share. */
#pragma once

#include <assert.h>
#include <string.h>

#include "base/scope.h"
#include "policy/format.h"
#include "policy/pack.h"
#include "policy/parse.h"

#define SCOPED_POLICY SCOPED(policy_free) struct policy

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL. The caller frees it. */
char *text_of(const uint8_t *data, size_t size);
/* The caller frees it. */
uint8_t *packed_form(const struct policy *policy, size_t *size);

void check_same(const struct policy *a, const struct policy *b);
/* Stores and plans `policy`, and aborts if either result is unsound. */
void check_policy(const struct policy *policy);
