/* Numbers as people read them. Each returns its text by value: use format_size(n).text. */
#pragma once

#include <stdint.h>

struct figure {
	char text[32];
};

/* Exact: 1,234,567 */
struct figure format_count(uint64_t count);
/* To three digits, in powers of 1,000, with `unit` behind: 999pps, 1.23kpps, 45.6Mbit */
struct figure format_scaled(double value, const char *unit);
/* To three digits, in powers of 1,024: 600B, 1.46KiB */
struct figure format_size(uint64_t bytes);
/* Rounded up, so that a wait is never too short: 0s, 400ms, 8.5s, 9min59s, 2h5min, 3d4h */
struct figure format_duration(uint64_t ns);

/* Whole milliseconds, rounded up. */
uint64_t ms_from_ns(uint64_t ns);
/* "" for one, "s" for any other count. */
const char *plural(uint64_t count);
