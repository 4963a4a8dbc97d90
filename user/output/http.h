/* Serving one page of text over HTTP. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct http_page {
	const char *path;
	const char *content_type;
	int (*write)(FILE *out, struct error *error); /* a failure becomes a 500 */
};

struct http_server;

/* `endpoint` is PORT, :PORT, ADDR:PORT or [ADDR]:PORT; without ADDR it is on loopback. `result`
 * starts NULL, and needs http_close() even after a failure. */
int http_listen(const char *endpoint, const struct http_page *page, struct http_server **result,
                struct error *error);
/* With the port that the kernel chose, if it was given as 0. */
const char *http_url(const struct http_server *server);
/* Returns once stop_requested(). */
int http_serve(struct http_server *server, struct error *error);
void http_close(struct http_server **server);
