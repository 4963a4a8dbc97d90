/* The events of an engine and of those that follow it. An interface has one queue of them, so
 * two listeners would take events from each other. */
#pragma once

#include "kernel/engine.h"

enum event_kind {
	EVENT_EXCEEDED, /* for the first time in a second or more */
	EVENT_BANNED,
	EVENT_TABLE_FULL, /* at most one a second */
};

struct event {
	enum event_kind kind;
	uint64_t unix_ns;
	struct prefix address;
	uint32_t serial; /* of its rule */
	uint32_t rule_id;
};

struct event_listener;

/* Skips what is already queued. The listener does not refer to `engine` afterwards. */
int events_listen(const struct engine *engine, struct event_listener **listener,
                  struct error *error);
/* Visits what has come since the last call, without waiting: the packet path wakes nobody. */
int events_drain(struct event_listener *listener,
                 void (*visit)(const struct event *event, void *context), void *context,
                 struct error *error);
/* False if `engine` has another queue, as after a detach and a new attach. */
bool events_come_from(const struct event_listener *listener, const struct engine *engine);
void events_close(struct event_listener **listener);

/* The index in engine_policy() of the event's rule, or NO_RULE. */
uint32_t engine_rule_of_event(const struct engine *engine, const struct event *event);
