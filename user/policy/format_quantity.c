#include "policy/format.h"

#include "policy/pen.h"
#include "policy/units.h"

/* The largest unit that divides `value`, or the smallest of all. */
static const struct unit *whole_unit(const struct unit *units, uint64_t value)
{
	while (units[1].written && value >= units[1].size && value % units[1].size == 0)
		units++;
	return units;
}

/* What is left over must be thousandths of the unit. */
static void pen_in_unit(struct pen *pen, uint64_t value, const struct unit *unit)
{
	uint64_t rest = value % unit->size;

	pen_number(pen, value / unit->size);
	if (rest)
		pen_text(pen, ".");
	for (int digits = 0; rest && digits < 3; digits++) {
		pen_number(pen, rest * 10 / unit->size);
		rest = rest * 10 % unit->size;
	}
	pen_text(pen, unit->name);
}

static void pen_whole(struct pen *pen, uint64_t value, const struct unit *units)
{
	pen_in_unit(pen, value, whole_unit(units, value));
}

static void pen_period(struct pen *pen, uint64_t ns)
{
	const struct unit *unit = whole_unit(time_units, ns);

	pen_text(pen, "/");
	if (ns == NS_PER_DAY)
		pen_text(pen, "day");
	else if (ns == NS_PER_HOUR)
		pen_text(pen, "hour");
	else if (ns == unit->size)
		pen_text(pen, unit->name);
	else
		pen_in_unit(pen, ns, unit);
}

static void pen_bit_rate(struct pen *pen, const struct rate *rate)
{
	const struct unit *unit = whole_unit(bit_units, rate->amount);
	const bool in_bytes = unit->size < 1000000 && rate->amount % (8 * KIB) == 0;

	if (in_bytes)
		unit = whole_unit(byte_units, rate->amount);
	else if (unit->size > 1 && unit[1].written && rate->amount > unit[1].size)
		unit++; /* 1.5gbit rather than 1500mbit */
	pen_in_unit(pen, rate->amount, unit);
	if (in_bytes || rate->period_ns != NS_PER_S)
		pen_period(pen, rate->period_ns);
}

char *rate_format(const struct rate *rate, enum weir_unit unit, char text[QUANTITY_TEXT_SIZE])
{
	struct pen pen = pen_on(text, QUANTITY_TEXT_SIZE);

	if (unit == WEIR_BYTES) {
		pen_bit_rate(&pen, rate);
	} else if (rate->period_ns == NS_PER_S) {
		pen_whole(&pen, rate->amount, packet_rate_units);
	} else {
		pen_number(&pen, rate->amount);
		pen_period(&pen, rate->period_ns);
	}
	return text;
}

char *burst_format(uint64_t burst, enum weir_unit unit, char text[QUANTITY_TEXT_SIZE])
{
	struct pen pen = pen_on(text, QUANTITY_TEXT_SIZE);

	if (unit == WEIR_BYTES)
		pen_whole(&pen, burst, size_units);
	else
		pen_number(&pen, burst);
	return text;
}

char *time_format(uint64_t ns, char text[QUANTITY_TEXT_SIZE])
{
	struct pen pen = pen_on(text, QUANTITY_TEXT_SIZE);

	pen_whole(&pen, ns, time_units);
	return text;
}
