#include "policy/lines.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <string.h>

#include "base/scope.h"
#include "policy/bounds.h"

#define CHUNK 16384
#define UTF8_MARK "\ufeff"

struct reader {
	FILE *file;
	size_t bytes_read;
	bool ended;
	bool after_cr;
	bool decodes;
	iconv_t decoder;
	size_t raw_count;
	char *at; /* the text not yet visited, up to `end`, where there is a NUL */
	char *end;
	char raw[CHUNK];
	char text[MAX_LINE_BYTES + 2 * CHUNK];
};

size_t wide_blank_length(const char *text)
{
	static const char *const blanks[] = {"\u00a0", "\u2007", "\u2009",
	                                     "\u200b", "\u202f", UTF8_MARK};

	for (size_t i = 0; i < ARRAY_SIZE(blanks); i++)
		if (text[0] == blanks[i][0] && !strncmp(text, blanks[i], strlen(blanks[i])))
			return strlen(blanks[i]);
	return 0;
}

static void close_decoder(const struct reader *reader)
{
	if (reader->decodes)
		iconv_close(reader->decoder);
}

static bool starts_with(const struct reader *reader, const char *mark)
{
	return reader->raw_count >= strlen(mark) && !memcmp(reader->raw, mark, strlen(mark));
}

static int heed_byte_order_mark(struct reader *reader, struct error *error)
{
	if (starts_with(reader, UTF8_MARK)) {
		reader->raw_count -= strlen(UTF8_MARK);
		memmove(reader->raw, reader->raw + strlen(UTF8_MARK), reader->raw_count);
	} else if (starts_with(reader, "\xff\xfe") || starts_with(reader, "\xfe\xff")) {
		reader->decoder = iconv_open("UTF-8", "UTF-16");
		reader->decodes = (intptr_t)reader->decoder != -1;
		if (!reader->decodes)
			return refused(error, "cannot decode UTF-16: %m; save the file as UTF-8");
	}
	return 0;
}

static int decode(struct reader *reader, struct error *error)
{
	size_t room = (size_t)(reader->text + sizeof(reader->text) - reader->end);
	char *raw = reader->raw;

	if (!reader->decodes) {
		reader->end = mempcpy(reader->end, raw, reader->raw_count);
		reader->raw_count = 0;
		return 0;
	}
	/* EINVAL is a character that the next chunk completes. */
	if (iconv(reader->decoder, &raw, &reader->raw_count, &reader->end, &room) == (size_t)-1 &&
	    (errno != EINVAL || reader->ended))
		return bad_input(error, "broken UTF-16 text: save the file as UTF-8");
	memmove(reader->raw, raw, reader->raw_count);
	return 0;
}

static int refill(struct reader *reader, struct error *error)
{
	const size_t kept = (size_t)(reader->end - reader->at);
	const size_t room = CHUNK - reader->raw_count;
	const size_t got = fread(reader->raw + reader->raw_count, 1, room, reader->file);

	if (ferror(reader->file))
		return bad_input(error, "cannot read it: %m");
	reader->ended = got < room;
	reader->raw_count += got;
	if (!reader->bytes_read && heed_byte_order_mark(reader, error))
		return -1;
	reader->bytes_read += got;
	if (reader->bytes_read > MAX_FILE_BYTES)
		return bad_input(error, "the file is larger than %d MiB: shorten it",
		                 MAX_FILE_BYTES >> 20);

	reader->at = memmove(reader->text, reader->at, kept);
	reader->end = reader->at + kept;
	if (decode(reader, error))
		return -1;
	*reader->end = '\0';
	return 0;
}

/* Sets *line to NULL at the end of the file. */
static int next_line(struct reader *reader, char **line, struct error *error)
{
	for (;;) {
		if (reader->after_cr && reader->at < reader->end) {
			reader->at += *reader->at == '\n';
			reader->after_cr = false;
		}

		char *stop = reader->at + strcspn(reader->at, "\r\n");
		if (stop < reader->end && !*stop)
			return bad_input(error, "this is not a text file: save it as plain UTF-8");
		if (stop - reader->at > MAX_LINE_BYTES)
			return bad_input(error, "the line is longer than %d bytes: split it",
			                 MAX_LINE_BYTES);
		if (*stop || reader->ended) {
			*line = reader->at < reader->end ? reader->at : NULL;
			reader->after_cr = *stop == '\r';
			reader->at = *stop ? stop + 1 : stop;
			*stop = '\0';
			return 0;
		}
		if (refill(reader, error))
			return -1;
	}
}

/* Returns 1 after a line, 0 at the end of the file, or -1. */
static int visit_next(struct reader *reader, uint32_t number, line_visitor *visit, void *context,
                      struct error *error)
{
	char *line;

	if (next_line(reader, &line, error))
		return -1;
	if (!line)
		return 0;
	if (number > MAX_FILE_LINES)
		return bad_input(error, "the file has more than %d lines: shorten it",
		                 MAX_FILE_LINES);
	return visit(line, number, context, error) ? -1 : 1;
}

int lines_each(FILE *file, const char *name, line_visitor *visit, void *context,
               struct error *error)
{
	SCOPED(close_decoder) struct reader reader = {.file = file};
	uint32_t number = 0;
	int more;

	reader.at = reader.end = reader.text;
	do
		more = visit_next(&reader, ++number, visit, context, error);
	while (more > 0);
	return more ? failed_in(error, "%s:%u", name, number) : 0;
}
