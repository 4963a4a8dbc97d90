#include "output/metrics.h"
#include "base/waiting.h"
#include "cmd/command.h"
#include "cmd/device.h"
#include "output/http.h"

enum {
	OPTION_LISTEN
};

/* One interface that cannot be read must not hide the others: it shows as weir_up 0. */
static int add_interface(const char *device, void *exposition, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment attachment = {0};

	if (attachment_open(device, ACCESS_READ, &attachment, error))
		metrics_add(exposition, device, &(struct attachment){0});
	else if (attachment.engine)
		metrics_add(exposition, device, &attachment);
	return 0;
}

static int write_metrics(FILE *out, struct json *json, struct error *error)
{
	SCOPED(exposition_free) struct exposition exposition;

	metrics_start(&exposition, json);
	if (attachment_each(add_interface, &exposition, error))
		return -1;
	return json ? exposition_write_json(&exposition, json, error)
	            : exposition_write_text(&exposition, out, error);
}

static int write_page(FILE *out, struct error *error)
{
	return write_metrics(out, NULL, error);
}

static int skip_interface(const char *device, void *context, struct error *error)
{
	(void)device, (void)context, (void)error;
	return 0;
}

static void announce(const char *url, struct json *json)
{
	if (json) {
		json_begin_object(json, NULL);
		json_string(json, "url", url);
		json_end(json);
	} else {
		printf("serving %s\n", url);
	}
	fflush(stdout);
}

static int serve(const char *endpoint, struct json *json, struct error *error)
{
	static const struct http_page page = {
	        "/metrics", "text/plain; version=0.0.4; charset=utf-8", write_page};
	SCOPED(http_close) struct http_server *server = NULL;

	/* A lack of privileges is better told now than at the first scrape. */
	if (http_listen(endpoint, &page, &server, error) ||
	    attachment_each(skip_interface, NULL, error))
		return -1;
	catch_stop_signals();
	announce(http_url(server), json);
	return http_serve(server, error);
}

static int run(const struct invocation *call, struct error *error)
{
	if (call->options[OPTION_LISTEN])
		return serve(call->options[OPTION_LISTEN], call->json, error);
	return write_metrics(stdout, call->json, error);
}

const struct command metrics_command = {
        .name = "metrics",
        .usage = "",
        .summary = "print or serve Prometheus metrics",
        .help = "Print the counters of every attached interface in Prometheus's text format:\n"
                "packets and bytes by interface, direction, rule and verdict, table use, overflow\n"
                "and bans. With --listen it serves them at /metrics until it is stopped, on\n"
                "127.0.0.1 unless an address is given.\n",
        .examples = {"weir metrics", "weir metrics --listen 9437",
                     "weir metrics --listen 192.0.2.1:9437"},
        .options = {[OPTION_LISTEN] = {"listen", "[ADDR:]PORT", "serve over HTTP"}},
        .run = run,
};
