/* Metrics in Prometheus's text format, or as JSON. Samples may be added in any order. */
#pragma once

#include "base/error.h"
#include "output/json.h"

#define MAX_METRICS 16

struct metric {
	const char *name;
	const char *type; /* "counter" or "gauge" */
	const char *help;
};

struct label {
	const char *name; /* NULL ends a list */
	const char *value;
};

/* Starts with only `metrics`, `count` and `as_json` set. */
struct exposition {
	const struct metric *metrics;
	size_t count;
	bool as_json;
	bool failed;
	struct samples {
		FILE *out;
		char *text;
		size_t size;
		struct json json;
	} samples[MAX_METRICS];
};

/* `metric` is an index into `metrics`. Label values may hold any bytes. */
void exposition_add(struct exposition *exposition, size_t metric, const struct label *labels,
                    uint64_t value);

/* Nothing can be added after either. */
int exposition_write_text(struct exposition *exposition, FILE *out, struct error *error);
int exposition_write_json(struct exposition *exposition, struct json *json, struct error *error);

void exposition_free(struct exposition *exposition);
