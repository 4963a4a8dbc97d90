#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "cmd/arguments.h"
#include "output/text.h"

/* A script that reads stdout gets a whole document, even one that a failure cut short. */
static void report_as_json(struct json *json, const struct error *error)
{
	if (json->depth == 0)
		json_begin_object(json, NULL);
	while (json->depth > 1)
		json_end(json);
	json_string(json, "error", error->text);
	json_integer(json, "status", error->status);
	json_end(json);
}

static void report(struct json *json, const struct error *error)
{
	if (json && (json->depth > 0 || !json->has_document))
		report_as_json(json, error);
	fflush(stdout);
	fputs("weir: ", stderr);
	text_print(stderr, error->text);
	fputc('\n', stderr);
}

static int check_output(const struct json *json, struct error *error)
{
	if (json->out_of_memory)
		return out_of_memory(error);
	if (fflush(stdout))
		return refused(error, "cannot write the output: %s", strerror(errno));
	if (ferror(stdout))
		return refused(error, "cannot write the output");
	return 0;
}

int main(int argc, char **argv)
{
	static char buffer[64 * 1024]; /* what a pipe holds */
	struct json json = {.out = stdout};
	struct invocation call = {0};
	struct error error = {0};

	setlocale(LC_CTYPE, "");
	setvbuf(stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof(buffer));
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (run_arguments(argc, argv, &json, &call, &error) < 0 ||
	    check_output(&json, &error) < 0) {
		report(call.json, &error);
		return (int)error.status;
	}
	return STATUS_DONE;
}
