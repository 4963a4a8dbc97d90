/* Opening the interface that a command names. */
#pragma once

#include "base/scope.h"
#include "kernel/attachment.h"

#define SCOPED_ATTACHMENT SCOPED(attachment_close)

/* attachment_open(), but fails if weir is not attached. */
int open_attached(const char *device, enum access access, struct attachment *attachment,
                  struct error *error);

/* Also fails if this weir cannot read the counters and buckets. */
int open_readable(const char *device, enum access access, struct attachment *attachment,
                  struct error *error);
