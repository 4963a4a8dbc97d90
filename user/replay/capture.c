#include "replay/capture.h"

#include <errno.h>
#include <limits.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>

#include "base/scope.h"

/* Unlike /tmp, this is seldom held in memory. */
#define SPOOL_DIRECTORY "/var/tmp"

/* Not O_TMPFILE, which overlayfs lacks before Linux 6.10. */
static FILE *open_nameless(const char *directory)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/weir-XXXXXX", directory);
	fd = mkstemp(path);
	return fd < 0 || unlink(path) ? NULL : fdopen(fd, "w+");
}

/* Takes over `stream`, which may be NULL with errno set. */
static int start_reading(struct capture *capture, FILE *stream, struct error *error)
{
	char cause[PCAP_ERRBUF_SIZE];

	if (!stream)
		return refused(error, "%s: %s", capture->name, strerror(errno));
	__fsetlocking(stream, FSETLOCKING_BYCALLER);
	capture->pcap =
	        pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO, cause);
	if (!capture->pcap) {
		fclose(stream);
		return bad_input(error, "%s: %s; give an uncompressed pcap or pcapng file",
		                 capture->name, cause);
	}
	capture->link_type = pcap_datalink(capture->pcap);
	capture->packets_read = 0;
	capture->truncated = false;
	return 0;
}

static int read_source(struct capture *capture, struct error *error)
{
	return start_reading(capture, fdopen(dup(fileno(capture->source)), "r"), error);
}

static void stop_reading(struct capture *capture)
{
	if (capture->pcap)
		pcap_close(TAKE(capture->pcap));
}

static int spool(struct capture *capture, struct error *error)
{
	SCOPED_FILE FILE *pipe = TAKE(capture->source);
	const char *directory = getenv("TMPDIR") ?: SPOOL_DIRECTORY;
	char block[1 << 18];
	size_t length = fread(block, 1, sizeof(block), pipe);

	/* An endless stream of something else must not fill the disk. */
	if (start_reading(capture, fmemopen(block, length, "r"), error))
		return -1;
	stop_reading(capture);
	capture->source = open_nameless(directory);
	if (!capture->source)
		return refused(error, "cannot keep a copy of %s in %s; set TMPDIR", capture->name,
		               directory);
	for (; length && !ferror(capture->source); length = fread(block, 1, sizeof(block), pipe))
		capture->size += fwrite(block, 1, length, capture->source);
	if (ferror(pipe) || fflush(capture->source) || ferror(capture->source))
		return refused(error, "cannot copy %s to %s: %s", capture->name, directory,
		               strerror(errno));
	return 0;
}

int capture_open(const char *path, bool rewindable, struct capture *capture, struct error *error)
{
	const bool is_stdin = !strcmp(path, "-");
	struct stat status;

	capture->name = is_stdin ? "standard input" : path;
	capture->source = is_stdin ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
	if (!capture->source || fstat(fileno(capture->source), &status))
		return bad_input(error, "%s: %s", capture->name, strerror(errno));
	if (S_ISREG(status.st_mode))
		capture->size = status.st_size;
	else if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
		return bad_input(error,
		                 "%s is neither a file nor a pipe; give a pcap or pcapng file",
		                 capture->name);
	else if (rewindable)
		return spool(capture, error) ?: capture_rewind(capture, error);
	return read_source(capture, error);
}

void capture_close(struct capture *capture)
{
	stop_reading(capture);
	release_file(&capture->source);
}

int capture_next(struct capture *capture, struct record *record, struct error *error)
{
	const int result = pcap_next_ex(capture->pcap, &record->header, &record->data);

	if (result == 1) {
		capture->packets_read++;
		return 1;
	}
	if (result == PCAP_ERROR_BREAK)
		return 0;
	capture->truncated = feof(pcap_file(capture->pcap));
	if (capture->truncated)
		return 0;
	return bad_input(error, "%s: packet %llu: %s", capture->name, capture->packets_read + 1ULL,
	                 pcap_geterr(capture->pcap));
}

int capture_rewind(struct capture *capture, struct error *error)
{
	stop_reading(capture);
	if (lseek(fileno(capture->source), 0, SEEK_SET))
		return refused(error, "%s: %s", capture->name, strerror(errno));
	return read_source(capture, error);
}

double capture_progress(const struct capture *capture)
{
	if (!capture->size)
		return -1;
	return (double)ftello(pcap_file(capture->pcap)) / (double)capture->size;
}
