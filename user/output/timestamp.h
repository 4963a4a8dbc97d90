/* Moments, as logs write them. */
#pragma once

#include "output/format.h"

/* RFC 3339, in UTC, to the millisecond: 2027-01-02T15:04:05.678Z */
struct figure format_timestamp(uint64_t unix_ns);
