/*
 * Bounds on what clients can hold. libevent's timeout ends a silent connection, but neither one
 * that drips bytes nor a crowd of them: here the oldest make room for the newest.
 */
#pragma once

#include <event2/bufferevent.h>
#include <stddef.h>

#define HTTP_MAX_CLIENTS 128
#define HTTP_MAX_REQUEST_BYTES 16384

/* Starts all zero. */
struct http_clients {
	struct bufferevent *at[HTTP_MAX_CLIENTS]; /* oldest first */
	size_t count;
};

/* Makes the buffers of a new connection: the callback for evhttp_set_bevcb(). */
struct bufferevent *http_clients_admit(struct event_base *base, void *context);
/* Lets go of finished connections, and cuts off the oldest while too much is waiting to be sent. */
void http_clients_tidy(struct http_clients *clients);
