#include "output/http_clients.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>

#define MAX_UNSENT_BYTES (256UL << 20)

/* evhttp takes its callbacks away when it has done with a connection. */
static bool is_finished(struct bufferevent *client)
{
	bufferevent_event_cb on_event;

	bufferevent_getcb(client, NULL, NULL, &on_event, NULL);
	return !on_event;
}

static size_t unsent_bytes(struct bufferevent *client)
{
	return evbuffer_get_length(bufferevent_get_output(client));
}

static void cut_off(struct http_clients *clients, size_t index)
{
	struct bufferevent *client = clients->at[index];

	if (!is_finished(client))
		bufferevent_trigger_event(client, BEV_EVENT_READING | BEV_EVENT_EOF, 0);
	bufferevent_decref(client);
	for (clients->count--; index < clients->count; index++)
		clients->at[index] = clients->at[index + 1];
}

void http_clients_tidy(struct http_clients *clients)
{
	size_t unsent = 0;

	for (size_t index = clients->count; index-- > 0;) {
		struct bufferevent *client = clients->at[index];
		const size_t bytes = unsent_bytes(client);

		if (is_finished(client) || (bytes && unsent && unsent + bytes > MAX_UNSENT_BYTES))
			cut_off(clients, index);
		else
			unsent += bytes;
	}
}

/* Among the older half, one that is not being answered goes first. */
static size_t first_to_go(const struct http_clients *clients)
{
	for (size_t index = 0; index < clients->count / 2; index++)
		if (!unsent_bytes(clients->at[index]))
			return index;
	return 0;
}

struct bufferevent *http_clients_admit(struct event_base *base, void *context)
{
	struct http_clients *clients = context;
	struct bufferevent *client = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);

	if (!client)
		return NULL;
	http_clients_tidy(clients);
	if (clients->count == HTTP_MAX_CLIENTS)
		cut_off(clients, first_to_go(clients));
	bufferevent_setwatermark(client, EV_READ, 0, 2UL * HTTP_MAX_REQUEST_BYTES);
	bufferevent_incref(client);
	clients->at[clients->count++] = client;
	return client;
}
