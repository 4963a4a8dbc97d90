#include "output/timestamp.h"

#include <stdio.h>
#include <time.h>

#include "shared/terms.h"

struct figure format_timestamp(uint64_t unix_ns)
{
	const time_t seconds = (time_t)(unix_ns / NS_PER_S);
	struct figure figure;
	struct tm parts;
	const size_t length =
	        strftime(figure.text, sizeof(figure.text), "%FT%T", gmtime_r(&seconds, &parts));

	snprintf(figure.text + length, sizeof(figure.text) - length, ".%03lluZ",
	         unix_ns % NS_PER_S / NS_PER_MS);
	return figure;
}
