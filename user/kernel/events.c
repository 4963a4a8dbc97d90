#include "kernel/events.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>

#include "base/scope.h"
#include "kernel/address.h"
#include "kernel/clock.h"
#include "kernel/parts.h"

_Static_assert((int)EVENT_EXCEEDED == WEIR_EVENT_EXCEEDED &&
                       (int)EVENT_BANNED == WEIR_EVENT_BANNED &&
                       (int)EVENT_TABLE_FULL == WEIR_EVENT_TABLE_FULL,
               "kinds are passed on as they are");

struct event_listener {
	struct engine clock; /* only its stamp and shared map, for the time */
	uint32_t ring_id;
	int ring_fd;
	struct ring_buffer *ring;
	void (*visit)(const struct event *event, void *context);
	void *context;
};

static int pass_on(void *context, void *data, size_t size)
{
	const struct event_listener *listener = context;
	const struct weir_event *raw = data;

	if (listener->visit && size >= sizeof(*raw)) {
		const struct event event = {raw->kind,
		                            raw->time + engine_unix_offset(&listener->clock),
		                            prefix_of_identity(&raw->who), raw->who.serial,
		                            weir_scope_rule(raw->who.scope)};

		listener->visit(&event, listener->context);
	}
	return 0;
}

/* All maps share one inode, so the ring's id picks the byte. The lock ends with the process. */
static int open_ring_alone(struct event_listener *listener, struct error *error)
{
	const struct flock lock = {.l_type = F_WRLCK, .l_start = listener->ring_id, .l_len = 1};

	listener->ring_fd = bpf_map_get_fd_by_id(listener->ring_id);
	if (listener->ring_fd < 0)
		return refused(error, "cannot open the queue of events: %m");
	if (fcntl(listener->ring_fd, F_OFD_SETLK, &lock) < 0)
		return refused(error, "another \"weir events\" is reading this interface; "
		                      "stop it, or share its output with tee");
	listener->ring = ring_buffer__new(listener->ring_fd, pass_on, listener, NULL);
	return listener->ring ? 0 : refused(error, "cannot open the queue of events: %m");
}

int events_listen(const struct engine *engine, struct event_listener **listener,
                  struct error *error)
{
	SCOPED(events_close) struct event_listener *made = calloc(1, sizeof(*made));

	if (!made)
		return out_of_memory(error);
	made->clock.stamp = engine->stamp;
	made->ring_id = map_id(&engine->maps[WEIR_MAP_EVENTS]);
	if (open_ring_alone(made, error) ||
	    map_adopt(&made->clock.maps[WEIR_MAP_SHARED], WEIR_MAP_SHARED,
	              engine->maps[WEIR_MAP_SHARED].fd, error) ||
	    events_drain(made, NULL, NULL, error))
		return -1;
	*listener = TAKE(made);
	return 0;
}

int events_drain(struct event_listener *listener,
                 void (*visit)(const struct event *event, void *context), void *context,
                 struct error *error)
{
	listener->visit = visit;
	listener->context = context;
	return ring_buffer__consume(listener->ring) < 0 ? refused(error, "cannot read events: %m")
	                                                : 0;
}

bool events_come_from(const struct event_listener *listener, const struct engine *engine)
{
	return listener->ring_id == map_id(&engine->maps[WEIR_MAP_EVENTS]);
}

void events_close(struct event_listener **listener)
{
	struct event_listener *closing = TAKE(*listener);

	if (!closing)
		return;
	ring_buffer__free(closing->ring);
	release_fd(&closing->ring_fd);
	map_close(&closing->clock.maps[WEIR_MAP_SHARED]);
	free(closing);
}

uint32_t engine_rule_of_event(const struct engine *engine, const struct event *event)
{
	const struct weir_identity who = {.serial = event->serial,
	                                  .scope = weir_scope(event->rule_id, 0, 0)};
	const struct weir_rule *rule = rule_of_identity(engine, &who);

	return rule ? rule->index : NO_RULE;
}
