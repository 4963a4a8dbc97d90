#include "rig.h"

#include <string.h>

static struct flooder *flooder;

static char *completed(const struct rig *rig, const char *text)
{
	const char *direction = rig->options.placement == IN_TC_EGRESS ? " out" : " in";
	char *result = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&result, &size);

	assert_non_null(out);
	if (!strstr(text, "attach "))
		fprintf(out, "attach sources %d\n", RIG_SOURCES);
	while (*text) {
		size_t verb = strcspn(text, " \n");
		size_t line = strcspn(text, "\n");
		bool is_rule = verb > 0 && strncmp(text, "attach", verb) != 0;

		fprintf(out, "%.*s%s%.*s\n", (int)verb, text, is_rule ? direction : "",
		        (int)(line - verb), text + verb);
		text += line + (text[line] == '\n');
	}
	fclose(out);
	return result;
}

struct loaded *rig_prepare(const struct rig *rig, const char *text)
{
	SCOPED_MEMORY char *complete = completed(rig, text);
	struct loaded *next = NULL;
	struct error error;

	if (loaded_create(complete, &rig->options, rig->loaded, &next, &error))
		fail_msg("%s, loading:\n%s", error.text, complete);
	return next;
}

struct loaded *rig_switch(struct rig *rig, struct loaded *next)
{
	struct loaded *previous = rig->loaded;

	rig->loaded = next;
	rig_wait(rig, 0);
	engine_start(next->engine);
	if (!flooder)
		flooder = flooder_create();
	assert_non_null(flooder);
	assert_int_equal(flooder_aim(flooder, next), 0);
	return previous;
}

__attribute__((format(printf, 2, 0))) static void apply(struct rig *rig, const char *format,
                                                        va_list arguments)
{
	SCOPED_MEMORY char *text = NULL;

	assert_true(vasprintf(&text, format, arguments) >= 0);

	struct loaded *previous = rig_switch(rig, rig_prepare(rig, text));

	loaded_close(&previous);
}

void rig_apply(struct rig *rig, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	apply(rig, format, arguments);
	va_end(arguments);
}

void rig_unload(struct rig *rig)
{
	if (!rig->loaded)
		return;

	struct weir_tally tally = rig_tally(rig);
	struct weir_count survived = {};

	for (int verdict = 0; verdict < WEIR_DROPPED; verdict++) {
		survived.packets += tally.of[verdict].packets;
		survived.bytes += tally.of[verdict].bytes;
	}
	loaded_close(&rig->loaded);
	assert_int_equal(survived.packets, rig->survived.packets);
	assert_int_equal(survived.bytes, rig->survived.bytes);
	assert_int_equal(tally.of[WEIR_DROPPED].packets, rig->dropped.packets);
	assert_int_equal(tally.of[WEIR_DROPPED].bytes, rig->dropped.bytes);
	rig->survived = rig->dropped = (struct weir_count){};
}

void rig_load(struct rig *rig, const char *format, ...)
{
	va_list arguments;

	rig_unload(rig);
	va_start(arguments, format);
	apply(rig, format, arguments);
	va_end(arguments);
}

void rig_wait(struct rig *rig, uint64_t span_ns)
{
	rig->now_ns += span_ns;
	if (rig->options.engine.set_clock)
		engine_set_clock(rig->loaded->engine, rig->now_ns);
}

struct weir_count wire_count(const struct packet *packet)
{
	uint32_t payload = packet->length - packet->payload_at;
	uint64_t segments = 1;

	if (packet->gso_segs)
		segments = packet->gso_segs;
	else if (packet->gso_size && payload)
		segments = (payload + packet->gso_size - 1) / packet->gso_size;
	return (struct weir_count){segments, packet->length + (segments - 1) * packet->payload_at};
}

static void add(struct weir_count *sum, struct weir_count each, uint64_t times)
{
	__atomic_add_fetch(&sum->packets, each.packets * times, __ATOMIC_RELAXED);
	__atomic_add_fetch(&sum->bytes, each.bytes * times, __ATOMIC_RELAXED);
}

void rig_count(struct rig *rig, const struct packet *packet, uint64_t sent, uint64_t passed)
{
	add(&rig->survived, wire_count(packet), passed);
	add(&rig->dropped, wire_count(packet), sent - passed);
}

struct outcome rig_run(struct rig *rig, const struct packet *packet, struct packet *after)
{
	struct outcome outcome;
	int failure = loaded_run(rig->loaded, packet, &outcome, after);

	if (failure)
		fail_msg("the test run of %u bytes failed: %s", packet->length, strerror(-failure));
	rig_count(rig, packet, 1, !outcome.dropped);
	return outcome;
}

bool rig_passes(struct rig *rig, const struct packet *packet)
{
	return !rig_run(rig, packet, NULL).dropped;
}

uint32_t rig_send(struct rig *rig, const struct packet *packet, uint32_t count)
{
	uint32_t passed = 0;

	while (count--)
		passed += rig_passes(rig, packet);
	return passed;
}

uint32_t rig_flood(struct rig *rig, const struct packet *packet, uint32_t count, uint32_t sources)
{
	int64_t passed = flooder_send(flooder, packet, count, sources);

	/* cmocka cannot fail a test from another thread. */
	if (passed < 0) {
		fprintf(stderr, "a flood failed: %s\n", strerror((int)-passed));
		abort();
	}
	rig_count(rig, packet, count, passed);
	return passed;
}

struct storm {
	struct rig *rig;
	const struct packet *packet;
	uint32_t count;
	uint32_t sources;
	uint32_t passed;
};

static void join_storm(unsigned int cpu, void *context)
{
	struct storm *storm = context;
	uint32_t passed = rig_flood(storm->rig, storm->packet, storm->count, storm->sources);

	(void)cpu;
	__atomic_add_fetch(&storm->passed, passed, __ATOMIC_RELAXED);
}

uint32_t rig_storm(struct rig *rig, const struct packet *packet, uint32_t count, uint32_t sources)
{
	struct storm storm = {rig, packet, count, sources, 0};

	on_every_cpu(join_storm, &storm);
	return storm.passed;
}

struct interface_reading rig_interface(const struct rig *rig)
{
	struct interface_reading reading;

	engine_read_interface(rig->loaded->engine, &reading);
	return reading;
}

struct weir_tally rig_tally(const struct rig *rig)
{
	return rig_interface(rig)
	        .tally[rig->options.placement == IN_TC_EGRESS ? WEIR_OUT : WEIR_IN];
}

struct rule_reading rig_rule(const struct rig *rig, uint32_t rule)
{
	struct rule_reading reading;

	engine_read_rule(rig->loaded->engine, rule, &reading);
	return reading;
}

struct source_reading rig_source(const struct rig *rig, uint32_t rule, struct prefix address)
{
	struct prefix source = prefix_resize(&address, address.family == WEIR_IPV4 ? 32 : 64);
	struct source_reading reading;
	struct error error;

	assert_int_equal(engine_read_source(rig->loaded->engine, rule, &source, &reading, &error),
	                 1);
	return reading;
}
