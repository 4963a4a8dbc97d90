#include "output/http.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <signal.h>
#include <string.h>

#include "base/scope.h"
#include "base/waiting.h"
#include "output/http_clients.h"
#include "output/text.h"

#define DEFAULT_HOST "127.0.0.1"
#define SILENCE_SECONDS 10
/* A page is reused for this many times what it took to write, so that requests for a huge one
 * cannot take all of the server's time. */
#define REUSE_FACTOR 3

struct http_server {
	const struct http_page *page;
	struct event_base *base;
	struct evhttp *http;
	struct http_clients clients;
	struct evbuffer *body;
	uint64_t body_expires_ns;
	char url[NI_MAXHOST + 64];
};

static void free_text(const void *data, size_t size, void *text)
{
	(void)data, (void)size;
	free(text);
}

static void drop_body(struct http_server *server)
{
	if (server->body)
		evbuffer_free(TAKE(server->body));
}

static int renew_body(struct http_server *server, struct error *error)
{
	const uint64_t start = monotonic_ns();
	SCOPED_MEMORY char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return out_of_memory(error);

	const int result = server->page->write(out, error);

	if (ferror(out) | fclose(out))
		return out_of_memory(error);
	if (result < 0)
		return -1;
	server->body = evbuffer_new();
	if (!server->body || evbuffer_add_reference(server->body, text, size, free_text, text))
		return out_of_memory(error);
	(void)TAKE(text);
	server->body_expires_ns = monotonic_ns() + REUSE_FACTOR * (monotonic_ns() - start);
	return 0;
}

static void tidy(struct http_server *server)
{
	if (monotonic_ns() >= server->body_expires_ns)
		drop_body(server);
	http_clients_tidy(&server->clients);
}

static void reply(struct evhttp_request *request, int status, const char *content_type)
{
	struct evbuffer *body = evhttp_request_get_output_buffer(request);

	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(body, evbuffer_get_length(body));
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", content_type);
	evhttp_send_reply(request, status, NULL, NULL);
}

static void reply_with_line(struct evhttp_request *request, int status, const char *line)
{
	SCOPED_MEMORY char *safe = text_escape(line);

	evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", safe ?: "");
	reply(request, status, "text/plain; charset=utf-8");
}

static void on_page(struct evhttp_request *request, void *context)
{
	struct http_server *server = context;
	struct error error = {.text = "out of memory"};

	if (monotonic_ns() >= server->body_expires_ns)
		drop_body(server);
	if ((!server->body && renew_body(server, &error)) ||
	    evbuffer_add_buffer_reference(evhttp_request_get_output_buffer(request), server->body))
		reply_with_line(request, HTTP_INTERNAL, error.text);
	else
		reply(request, HTTP_OK, server->page->content_type);
}

static void on_other(struct evhttp_request *request, void *context)
{
	const struct http_server *server = context;
	char line[64];

	snprintf(line, sizeof(line), "the only page is %s", server->page->path);
	reply_with_line(request, HTTP_NOTFOUND, line);
}

static int resolve(const char *endpoint, struct addrinfo **address, struct error *error)
{
	const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
	const char *colon = strrchr(endpoint, ':');
	const char *port = colon ? colon + 1 : endpoint;
	const size_t length = colon ? colon - endpoint : 0;
	const bool has_brackets = length > 2 && endpoint[0] == '[' && endpoint[length - 1] == ']';
	SCOPED_MEMORY char *host = strndup(endpoint + has_brackets, length - 2 * has_brackets);

	if (!host)
		return out_of_memory(error);
	if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX ||
	    (!has_brackets && strchr(host, ':')) ||
	    getaddrinfo(*host ? host : DEFAULT_HOST, port, &hints, address))
		return bad_input(error,
		                 "cannot listen on \"%s\": write PORT, ADDR:PORT or [ADDR]:PORT",
		                 endpoint);
	return 0;
}

static void describe(struct http_server *server, int fd)
{
	struct sockaddr_storage bound = {0};
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST] = "";
	char port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&bound, &size);
	getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
	            NI_NUMERICHOST | NI_NUMERICSERV);
	snprintf(server->url, sizeof(server->url),
	         bound.ss_family == AF_INET6 ? "http://[%s]:%s%s" : "http://%s:%s%s", host, port,
	         server->page->path);
}

static int bind_endpoint(struct http_server *server, const char *endpoint, struct error *error)
{
	struct addrinfo *address;

	if (resolve(endpoint, &address, error))
		return -1;

	struct evconnlistener *listener = evconnlistener_new_bind(
	        server->base, NULL, NULL, LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_FREE, SOMAXCONN,
	        address->ai_addr, (int)address->ai_addrlen);
	const int cause = errno;

	freeaddrinfo(address);
	if (!listener)
		return refused(error, "cannot listen on %s: %s; choose another address or port",
		               endpoint, strerror(cause));
	describe(server, evconnlistener_get_fd(listener));
	return evhttp_bind_listener(server->http, listener) ? 0 : out_of_memory(error);
}

int http_listen(const char *endpoint, const struct http_page *page, struct http_server **result,
                struct error *error)
{
	struct http_server *server = *result = calloc(1, sizeof(*server));

	if (!server)
		return out_of_memory(error);
	server->page = page;
	server->base = event_base_new();
	server->http = server->base ? evhttp_new(server->base) : NULL;
	if (!server->http || evhttp_set_cb(server->http, page->path, on_page, server))
		return out_of_memory(error);
	evhttp_set_gencb(server->http, on_other, server);
	evhttp_set_bevcb(server->http, http_clients_admit, &server->clients);
	evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(server->http, HTTP_MAX_REQUEST_BYTES);
	evhttp_set_max_body_size(server->http, 0);
	evhttp_set_timeout(server->http, SILENCE_SECONDS);
	return bind_endpoint(server, endpoint, error);
}

const char *http_url(const struct http_server *server)
{
	return server->url;
}

int http_serve(struct http_server *server, struct error *error)
{
	const struct timeval round = {.tv_usec = STOP_CHECK_NS / 1000};

	signal(SIGPIPE, SIG_IGN);
	while (!stop_requested()) {
		if (event_base_loopexit(server->base, &round) ||
		    event_base_dispatch(server->base) < 0)
			return refused(error, "cannot wait for clients: %s", strerror(errno));
		tidy(server);
	}
	return 0;
}

void http_close(struct http_server **server)
{
	if (!*server)
		return;
	if ((*server)->http)
		evhttp_free((*server)->http);
	http_clients_tidy(&(*server)->clients);
	drop_body(*server);
	if ((*server)->base)
		event_base_free((*server)->base);
	free(TAKE(*server));
}
