/* The lines of `weir events`, on stdout: JSON, or without `json` text. */
#pragma once

#include "kernel/events.h"
#include "output/json.h"

/* `rule` is NULL if it has been removed since. */
void log_event(struct json *json, const char *device, const struct event *event,
               const struct rule *rule);
void log_lost(struct json *json, const char *device, uint64_t count, uint64_t so_far);
/* What happened to the attachment itself: "listening", "changed" or "detached". */
void log_notice(struct json *json, const char *device, const char *kind);
