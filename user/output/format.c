#include "output/format.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/scope.h"
#include "shared/terms.h"

struct figure format_count(uint64_t count)
{
	struct figure figure = {0};
	char digits[24];
	const int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *out = figure.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return figure;
}

#define SCALES 7

static struct figure three_digits(double value, double step, const char *const prefixes[SCALES],
                                  const char *unit)
{
	struct figure figure;
	size_t scale = 0;

	for (; value >= step - 0.5 && scale < SCALES - 1; scale++)
		value /= step;
	snprintf(figure.text, sizeof(figure.text), "%.*g%s%s", value < 999.5 ? 3 : 4,
	         value < 0.005 ? 0 : value, prefixes[scale], unit);
	return figure;
}

struct figure format_scaled(double value, const char *unit)
{
	static const char *const prefixes[SCALES] = {"", "k", "M", "G", "T", "P", "E"};

	return three_digits(value, 1000, prefixes, unit);
}

struct figure format_size(uint64_t bytes)
{
	static const char *const prefixes[SCALES] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

	return three_digits((double)bytes, 1024, prefixes, "B");
}

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
	return dividend / divisor + (dividend % divisor != 0);
}

/* A minute or more, in the largest unit that fits and the next one down. */
static struct figure two_units(uint64_t seconds)
{
	static const struct {
		uint64_t seconds;
		const char *name;
	} units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
	struct figure figure;
	size_t large = 0;

	while (large < ARRAY_SIZE(units) - 2 && seconds < units[large].seconds)
		large++;

	const uint64_t ratio = units[large].seconds / units[large + 1].seconds;
	const uint64_t count = divide_up(seconds, units[large + 1].seconds);

	if (count % ratio)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64 "%s%" PRIu64 "%s",
		         count / ratio, units[large].name, count % ratio, units[large + 1].name);
	else
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64 "%s", count / ratio,
		         units[large].name);
	return figure;
}

struct figure format_duration(uint64_t ns)
{
	const uint64_t ms = ms_from_ns(ns);
	const uint64_t tenths = divide_up(ms, 100);
	struct figure figure;

	if (tenths >= 600)
		return two_units(divide_up(ms, 1000));
	if (ms && ms < 1000)
		snprintf(figure.text, sizeof(figure.text), "%" PRIu64 "ms", ms);
	else
		snprintf(figure.text, sizeof(figure.text), "%gs", (double)tenths / 10);
	return figure;
}

uint64_t ms_from_ns(uint64_t ns)
{
	return divide_up(ns, NS_PER_MS);
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
