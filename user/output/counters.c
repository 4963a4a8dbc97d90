#include "output/counters.h"

#include <inttypes.h>
#include <math.h>

static const struct {
	enum weir_verdict verdict;
	bool is_common; /* always in a table, and with its bytes */
	const char *name;
	const char *heading;
} verdicts[WEIR_VERDICTS] = {
        {WEIR_PASSED, true, "passed", "PASSED"},
        {WEIR_DROPPED, true, "dropped", "DROPPED"},
        {WEIR_MARKED, false, "marked", "MARKED"},
        {WEIR_DELAYED, false, "delayed", "DELAYED"},
        {WEIR_MONITORED, false, "monitored", "MONITORED"},
};

const char *verdict_name(enum weir_verdict verdict)
{
	for (size_t i = 0; i < WEIR_VERDICTS; i++)
		if (verdicts[i].verdict == verdict)
			return verdicts[i].name;
	return "unknown";
}

static void count_add(struct weir_count *sum, const struct weir_count *count)
{
	sum->packets += count->packets;
	sum->bytes += count->bytes;
}

void tally_add(struct weir_tally *sum, const struct weir_tally *tally)
{
	for (size_t i = 0; i < WEIR_VERDICTS; i++)
		count_add(&sum->of[i], &tally->of[i]);
}

struct weir_count tally_total(const struct weir_tally *tally)
{
	struct weir_count total = {0};

	for (size_t i = 0; i < WEIR_VERDICTS; i++)
		count_add(&total, &tally->of[i]);
	return total;
}

void tally_columns(struct table *table)
{
	for (size_t i = 0; i < WEIR_VERDICTS; i++) {
		table_column(table, verdicts[i].heading,
		             COLUMN_RIGHT | (verdicts[i].is_common ? 0 : COLUMN_OPTIONAL));
		if (verdicts[i].is_common)
			table_column(table, "BYTES", COLUMN_RIGHT);
	}
}

void tally_cells(struct table *table, const struct weir_tally *tally)
{
	for (size_t i = 0; i < WEIR_VERDICTS; i++) {
		const struct weir_count *count = &tally->of[verdicts[i].verdict];

		table_cell(table, format_count(count->packets).text);
		if (verdicts[i].is_common)
			table_cell(table, format_size(count->bytes).text);
	}
}

void tally_json(struct json *json, const struct weir_tally *tally)
{
	for (size_t i = 0; i < WEIR_VERDICTS; i++) {
		const struct weir_count *count = &tally->of[verdicts[i].verdict];

		json_begin_object(json, verdicts[i].name);
		json_integer(json, "packets", count->packets);
		json_integer(json, "bytes", count->bytes);
		json_end(json);
	}
}

/* Rounded down: a bucket that shows 1 has a packet's worth. */
static struct figure format_level(enum weir_unit unit, double tokens)
{
	const double size = fabs(tokens);
	struct figure magnitude;
	struct figure figure;

	if (unit == WEIR_BYTES)
		magnitude = format_size((uint64_t)size);
	else
		magnitude = format_scaled(size < 100 ? floor(size * 10) / 10 : floor(size), "");
	snprintf(figure.text, sizeof(figure.text), "%s%.12s", tokens <= -0.1 ? "-" : "",
	         magnitude.text);
	return figure;
}

struct figure format_tokens(const struct rate rates[WEIR_UNITS], const struct level_reading *level)
{
	const struct figure packets = format_level(WEIR_PACKETS, level->tokens[WEIR_PACKETS]);
	const struct figure bytes = format_level(WEIR_BYTES, level->tokens[WEIR_BYTES]);
	struct figure both;

	if (!rates[WEIR_BYTES].amount)
		return packets;
	if (!rates[WEIR_PACKETS].amount)
		return bytes;
	snprintf(both.text, sizeof(both.text), "%.15s/%.15s", packets.text, bytes.text);
	return both;
}

struct figure format_wait(uint64_t ns)
{
	return ns ? format_duration(ns) : (struct figure){"-"};
}

void level_json(struct json *json, const struct rate rates[WEIR_UNITS],
                const struct level_reading *level)
{
	const bool counts_packets = rates[WEIR_PACKETS].amount;

	json_number(json, "tokens", level->tokens[counts_packets ? WEIR_PACKETS : WEIR_BYTES]);
	json_quoted(json, "token_unit", counts_packets ? "\"packets\"" : "\"bytes\"");
	if (rates[WEIR_BYTES].amount)
		json_number(json, "byte_tokens", level->tokens[WEIR_BYTES]);
	json_integer(json, "retry_after_ms", ms_from_ns(level->retry_after_ns));
}

struct figure format_rule_number(uint32_t rule)
{
	struct figure number;

	snprintf(number.text, sizeof(number.text), "#%" PRIu32, rule + 1);
	return number;
}

struct sentence format_table_use(const struct interface_reading *reading)
{
	struct sentence use;
	const int length = snprintf(use.text, sizeof(use.text), "%s of %s buckets in use",
	                            format_count(reading->table_used).text,
	                            format_count(reading->table_size).text);

	if (reading->overflow_packets)
		snprintf(use.text + length, sizeof(use.text) - length, "; %s packet%s overflowed",
		         format_count(reading->overflow_packets).text,
		         plural(reading->overflow_packets));
	return use;
}

void table_use_json(struct json *json, const struct interface_reading *reading)
{
	json_begin_object(json, "table");
	json_integer(json, "used", reading->table_used);
	json_integer(json, "size", reading->table_size);
	json_end(json);
	json_integer(json, "overflow_packets", reading->overflow_packets);
}
