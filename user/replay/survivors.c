#include "replay/survivors.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/scope.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int cannot_write(const struct survivors *survivors, struct error *error)
{
	return refused(error, "cannot write %s: %s", survivors->path, strerror(errno));
}

/* Others may read the copy only as far as they may read `original`. */
static FILE *open_draft(struct survivors *survivors, const struct stat *original)
{
	SCOPED_MEMORY char *draft = NULL;
	const mode_t mask = umask(0);
	int fd;

	umask(mask);
	if (asprintf(&draft, "%s.part-XXXXXX", survivors->path) < 0 || (fd = mkstemp(draft)) < 0)
		return NULL;
	survivors->draft = TAKE(draft);
	fchmod(fd, (S_IRUSR | S_IWUSR | (original->st_mode & (S_IRGRP | S_IROTH))) & ~mask);
	return fdopen(fd, "w");
}

int survivors_open(const char *path, const struct capture *capture, const char *policy_path,
                   struct survivors *survivors, struct error *error)
{
	struct stat target = {0};
	struct stat input = {0};
	struct stat policy = {0};
	struct stat report = {0};
	const bool exists = !stat(path, &target);

	fstat(fileno(capture->source), &input);
	fstat(STDOUT_FILENO, &report);
	stat(policy_path, &policy);
	if (exists && (is_same_file(&target, &input) || is_same_file(&target, &policy)))
		return bad_input(error, "%s is being read; write the survivors to another file",
		                 path);
	if (!strcmp(path, "-") || (exists && is_same_file(&target, &report)))
		return bad_input(error, "the report goes to standard output; give --write a file");

	/* A symbolic link is followed, not replaced. */
	survivors->path = realpath(path, NULL) ?: strdup(path);
	if (!survivors->path)
		return out_of_memory(error);

	FILE *file = exists && !S_ISREG(target.st_mode) ? fopen(path, "we")
	                                                : open_draft(survivors, &input);
	if (file)
		survivors->dumper = pcap_dump_fopen(capture->pcap, file);
	return survivors->dumper ? 0 : cannot_write(survivors, error);
}

int survivors_add(struct survivors *survivors, const struct record *record, struct error *error)
{
	pcap_dump((u_char *)survivors->dumper, record->header, record->data);
	survivors->count++;
	return ferror(pcap_dump_file(survivors->dumper)) ? cannot_write(survivors, error) : 0;
}

int survivors_finish(struct survivors *survivors, struct error *error)
{
	if (pcap_dump_flush(survivors->dumper))
		return cannot_write(survivors, error);
	if (!survivors->draft)
		return 0;
	if (fsync(fileno(pcap_dump_file(survivors->dumper))) ||
	    rename(survivors->draft, survivors->path))
		return cannot_write(survivors, error);
	free(TAKE(survivors->draft));
	return 0;
}

void survivors_close(struct survivors *survivors)
{
	if (survivors->dumper)
		pcap_dump_close(survivors->dumper);
	if (survivors->draft)
		unlink(survivors->draft);
	free(survivors->draft);
	free(survivors->path);
}
