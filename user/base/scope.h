/* Resources that are released when their variable goes out of scope. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define SCOPED(release) __attribute__((cleanup(release)))
#define SCOPED_MEMORY SCOPED(release_memory)
#define SCOPED_FD SCOPED(release_fd)
#define SCOPED_FILE SCOPED(release_file)

/* Hands a scoped pointer on to a new owner. */
#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__typeof__(pointer) taken = (pointer);                                             \
		(pointer) = NULL;                                                                  \
		taken;                                                                             \
	})

static inline void release_memory(void *pointer)
{
	free(*(void **)pointer);
}

static inline void release_fd(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void release_file(FILE **file)
{
	if (*file)
		fclose(*file);
}
