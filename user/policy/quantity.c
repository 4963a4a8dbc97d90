#include "policy/quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/scope.h"
#include "policy/address.h"
#include "policy/units.h"

#define MAX_AMOUNT 1000000000000000000ULL
#define NS_PER_US 1000

/* digits / scale, and what follows it in its word. */
struct decimal {
	uint128 digits;
	uint64_t scale;
	const char *unit;
};

bool number_scan(const char *word, uint32_t most, uint32_t *number)
{
	const bool hexadecimal = word[0] == '0' && (word[1] == 'x' || word[1] == 'X');
	char *end;
	const unsigned long long value = strtoull(word, &end, hexadecimal ? 16 : 10);

	if (!isdigit((unsigned char)*word) || *end || value > most)
		return false;
	*number = (uint32_t)value;
	return true;
}

/* Too large a number reads as one that is past every limit. */
static bool scan_decimal(const char *at, struct decimal *number)
{
	bool in_fraction = false;

	*number = (struct decimal){.scale = 1};
	if (!isdigit((unsigned char)*at))
		return false;
	for (;; at++) {
		if (*at == '.' && !in_fraction && isdigit((unsigned char)at[1])) {
			in_fraction = true;
			continue;
		}
		if (!isdigit((unsigned char)*at))
			break;
		if (number->digits > MAX_AMOUNT || number->scale == MAX_AMOUNT)
			continue;
		number->digits = number->digits * 10 + (unsigned int)(*at - '0');
		number->scale *= in_fraction ? 10 : 1;
	}
	number->unit = at;
	return true;
}

/* The size of the unit whose name is the `length` bytes at `name`, or 0. */
static uint64_t unit_size(const struct unit *units, const char *name, size_t length)
{
	for (; units->name; units++)
		if (units->name[0] == (name[0] | 0x20) && !strncasecmp(units->name, name, length) &&
		    !units->name[length])
			return units->size;
	return 0;
}

static uint64_t capped(uint128 value)
{
	return value > MAX_AMOUNT ? MAX_AMOUNT + 1 : (uint64_t)value;
}

static uint64_t rounded(const struct decimal *number, uint64_t unit)
{
	return capped((number->digits * unit + number->scale / 2) / number->scale);
}

/* `word` is what errors quote. */
static int to_time(const char *word, const struct decimal *number, uint64_t *ns,
                   struct error *error)
{
	const uint64_t unit = unit_size(time_units, number->unit, strlen(number->unit));

	if (!unit)
		return bad_input(error, WORD " needs a unit of time: write ms, s, min, h or d",
		                 word);

	const uint64_t us = rounded(number, unit / NS_PER_US);
	if (us < NS_PER_MS / NS_PER_US || us > WEIR_MAX_TIME_NS / NS_PER_US)
		return bad_input(error, WORD " is out of range: write a time from 1ms to %llud",
		                 word, WEIR_MAX_TIME_NS / NS_PER_DAY);
	*ns = us * NS_PER_US;
	return 0;
}

int time_parse(const char *word, uint64_t *ns, struct error *error)
{
	struct decimal number;

	if (!scan_decimal(word, &number))
		return bad_input(error, WORD " is not a time: write one like 50ms, 30s or 10min",
		                 word);
	return to_time(word, &number, ns, error);
}

/* `text` follows the slash of a rate: "min", or "3s". */
static int parse_period(const char *word, const char *text, uint64_t *ns, struct error *error)
{
	struct decimal number;

	if (!scan_decimal(text, &number))
		number = (struct decimal){.digits = 1, .scale = 1, .unit = text};
	return to_time(word, &number, ns, error);
}

/* 0.5pps is one packet in two seconds. */
static void set_packets(struct written_rate *rate, const struct decimal *number, uint64_t unit)
{
	uint128 amount = number->digits * unit;
	uint64_t stretch = number->scale;

	for (; stretch % 2 == 0 && amount % 2 == 0; stretch /= 2)
		amount /= 2;
	for (; stretch % 5 == 0 && amount % 5 == 0; stretch /= 5)
		amount /= 5;
	rate->unit = WEIR_PACKETS;
	rate->amount = capped(amount);
	rate->period_ns = capped((uint128)rate->period_ns * stretch);
	rate->stretched = stretch > 1;
}

static int refuse_rate(const char *word, struct error *error)
{
	return bad_input(error,
	                 WORD " is not a rate: write one like 100pps, 10/min, 1.5mbit or 1mbytes/s",
	                 word);
}

static int refuse_rate_unit(const char *word, const char *unit, struct error *error)
{
	static const char *const stems[] = {"", "kilo", "mega", "giga"};
	static const char *const letters[] = {"", "k", "m", "g"};
	const int digits = (int)(unit - word < 20 ? unit - word : 20);

	if (!*unit)
		return bad_input(error,
		                 WORD " has no unit: write %.*spps for packets or %.*smbit for "
		                      "megabits a second",
		                 word, digits, word, digits, word);
	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		const char *rest = unit + strlen(letters[i]);

		if (!strncasecmp(unit, letters[i], strlen(letters[i])) &&
		    (!strcasecmp(rest, "bps") || !strncasecmp(rest, "b/", 2) ||
		     !strcasecmp(rest, "b")))
			return bad_input(error,
			                 WORD " is ambiguous: write %.*s%sbit for %sbits or "
			                      "%.*s%sbytes/s for %sbytes",
			                 word, digits, word, letters[i], stems[i], digits, word,
			                 letters[i], stems[i]);
	}
	return refuse_rate(word, error);
}

static int set_amount(const char *word, const struct decimal *number, struct written_rate *rate,
                      struct error *error)
{
	const size_t length = strcspn(number->unit, "/");
	const bool has_period = number->unit[length];
	const uint64_t packets =
	        has_period ? !length : unit_size(packet_rate_units, number->unit, length);

	if (packets) {
		set_packets(rate, number, packets);
		return 0;
	}

	uint64_t bits = unit_size(bit_units, number->unit, length);
	if (!bits && has_period)
		bits = unit_size(byte_units, number->unit, length);
	if (!bits)
		return refuse_rate_unit(word, number->unit, error);
	rate->unit = WEIR_BYTES;
	rate->amount = rounded(number, bits);
	return 0;
}

int rate_parse(const char *word, struct written_rate *rate, struct error *error)
{
	const char *slash = strchr(word, '/');
	struct written_rate read = {.period_ns = NS_PER_S};
	struct decimal number;

	if (!scan_decimal(word, &number))
		return refuse_rate(word, error);
	if ((slash && parse_period(word, slash + 1, &read.period_ns, error)) ||
	    set_amount(word, &number, &read, error))
		return -1;
	if (!read.amount)
		return bad_input(error, WORD " is a rate of zero: to drop everything, use block",
		                 word);
	if (read.amount > MAX_AMOUNT)
		return bad_input(error, WORD " is too large: the most is 1000mpps or 1tbit", word);
	if (read.period_ns > WEIR_MAX_TIME_NS)
		return bad_input(error,
		                 WORD " is too fine a fraction: write whole packets, like 3/hour",
		                 word);
	*rate = read;
	return 0;
}

int burst_parse(const char *word, enum weir_unit unit, uint64_t *burst, struct error *error)
{
	struct decimal number;
	const bool is_number = scan_decimal(word, &number);
	uint64_t size = 1;

	if (unit == WEIR_PACKETS && (!is_number || *number.unit || number.scale > 1))
		return bad_input(error,
		                 "burst " WORD " does not suit a packet rate: write a whole number "
		                 "of packets",
		                 word);
	if (unit == WEIR_BYTES)
		size = is_number ? unit_size(size_units, number.unit, strlen(number.unit)) : 0;
	if (!size)
		return bad_input(error,
		                 "burst " WORD " needs a unit of size after a bit rate: write one "
		                 "like 1500b, 64kb or 2mb",
		                 word);
	*burst = rounded(&number, size);
	return 0;
}
