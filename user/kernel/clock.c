#include "kernel/clock.h"

#include <string.h>

#include "base/scope.h"
#include "base/waiting.h"
#include "kernel/parts.h"

/* A time namespace shifts this process's monotonic clock, but not that of BPF. */
static uint64_t read_namespace_shift(void)
{
	static const char field[] = "monotonic";
	SCOPED_FILE FILE *file = fopen("/proc/self/timens_offsets", "re");
	char line[128];
	char *rest;

	while (file && fgets(line, sizeof(line), file)) {
		if (strncmp(line, field, strlen(field)) == 0) {
			const uint64_t seconds = strtoll(line + strlen(field), &rest, 10);

			return seconds * NS_PER_S + strtoull(rest, NULL, 10);
		}
	}
	return 0;
}

uint64_t engine_now(const struct engine *engine)
{
	static uint64_t shift;
	static bool knows_shift;

	if (engine->stamp.has_set_clock)
		return shared_of(engine)->set_now;
	if (!knows_shift) {
		shift = read_namespace_shift();
		knows_shift = true;
	}
	return monotonic_ns() - shift;
}

uint64_t engine_unix_offset(const struct engine *engine)
{
	const uint64_t now = engine_now(engine);

	return engine->stamp.has_set_clock ? 0 : unix_ns() - now;
}
