#include "output/exposition.h"

#include <inttypes.h>
#include <stdio_ext.h>
#include <string.h>

#include "base/scope.h"
#include "output/text.h"

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* The format has no escape for other control characters, nor for bytes that are not UTF-8: those
 * become the four characters \xNN. */
static void write_value(FILE *out, const char *text)
{
	while (*text) {
		size_t length = 0;

		while (is_plain(text[length]))
			length++;
		if (!length && (*text == '"' || *text == '\\')) {
			fprintf(out, "\\%c", *text++);
			continue;
		}
		if (!length && !text_decode(text).is_safe) {
			fprintf(out, "\\\\x%02x", (unsigned char)*text++);
			continue;
		}
		length = length ?: text_decode(text).length;
		fwrite(text, 1, length, out);
		text += length;
	}
}

static void add_text(FILE *out, const char *name, const struct label *labels, uint64_t value)
{
	fputs(name, out);
	for (const struct label *label = labels; label->name; label++) {
		fputs(label == labels ? "{" : "\",", out);
		fputs(label->name, out);
		fputs("=\"", out);
		write_value(out, label->value);
	}
	fprintf(out, "%s %" PRIu64 "\n", labels->name ? "\"}" : "", value);
}

static void add_json(struct json *json, const struct label *labels, uint64_t value)
{
	json_begin_object(json, NULL);
	json_begin_object(json, "labels");
	for (const struct label *label = labels; label->name; label++)
		json_string(json, label->name, label->value);
	json_end(json);
	json_integer(json, "value", value);
	json_end(json);
}

static bool start_samples(struct samples *samples, bool as_json)
{
	samples->out = open_memstream(&samples->text, &samples->size);
	if (!samples->out)
		return false;
	__fsetlocking(samples->out, FSETLOCKING_BYCALLER);
	samples->json.out = samples->out;
	if (as_json)
		json_begin_array(&samples->json, NULL);
	return true;
}

void exposition_add(struct exposition *exposition, size_t metric, const struct label *labels,
                    uint64_t value)
{
	struct samples *samples = &exposition->samples[metric];

	if (!samples->out && !start_samples(samples, exposition->as_json))
		exposition->failed = true;
	else if (exposition->as_json)
		add_json(&samples->json, labels, value);
	else
		add_text(samples->out, exposition->metrics[metric].name, labels, value);
}

static int finish(struct exposition *exposition, struct error *error)
{
	for (size_t i = 0; i < exposition->count; i++) {
		struct samples *samples = &exposition->samples[i];

		if (!samples->out)
			continue;
		if (exposition->as_json)
			json_end(&samples->json);
		if (fflush(samples->out) || ferror(samples->out) || samples->json.out_of_memory)
			exposition->failed = true;
		else if (exposition->as_json)
			*strrchr(samples->text, '\n') = '\0';
	}
	return exposition->failed ? out_of_memory(error) : 0;
}

int exposition_write_text(struct exposition *exposition, FILE *out, struct error *error)
{
	if (finish(exposition, error))
		return -1;
	for (size_t i = 0; i < exposition->count; i++) {
		const struct metric *metric = &exposition->metrics[i];
		const struct samples *samples = &exposition->samples[i];

		if (!samples->out)
			continue;
		fprintf(out, "# HELP %s %s\n", metric->name, metric->help);
		fprintf(out, "# TYPE %s %s\n", metric->name, metric->type);
		fwrite(samples->text, 1, samples->size, out);
	}
	return 0;
}

int exposition_write_json(struct exposition *exposition, struct json *json, struct error *error)
{
	if (finish(exposition, error))
		return -1;
	json_begin_object(json, NULL);
	for (size_t i = 0; i < exposition->count; i++) {
		const struct metric *metric = &exposition->metrics[i];

		json_begin_object(json, metric->name);
		json_string(json, "type", metric->type);
		json_string(json, "help", metric->help);
		json_quoted(json, "samples", exposition->samples[i].text ?: "[]");
		json_end(json);
	}
	json_end(json);
	return 0;
}

void exposition_free(struct exposition *exposition)
{
	for (size_t i = 0; i < exposition->count; i++) {
		release_file(&exposition->samples[i].out);
		free(exposition->samples[i].text);
	}
}
