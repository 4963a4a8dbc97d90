/* Sends crafted frames and reports those that arrive, with no help from weir. */
#include <string.h>

#include "traffic.h"

volatile sig_atomic_t stopping;

static void stop(int number)
{
	(void)number;
	stopping = 1;
}

int main(int argc, char **argv)
{
	struct options options;
	bool sends = argc > 2 && strcmp(argv[1], "send") == 0;
	bool watches = argc > 2 && strcmp(argv[1], "watch") == 0;

	if (!sends && !watches) {
		options_print_help();
		return 2;
	}
	if (options_parse(argc - 2, argv + 2, &options) < 0)
		return 2;
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	return (sends ? traffic_send(&options) : traffic_watch(&options)) < 0;
}
