#include "cmd/options.h"

#include "policy/quantity.h"

int option_number(const struct invocation *call, size_t option, uint32_t least, uint32_t *value,
                  struct error *error)
{
	const char *word = call->options[option];

	if (word && (!number_scan(word, INT32_MAX, value) || *value < least))
		return bad_input(error, "--%s takes a whole number from %u to %d, not \"%.100s\"",
		                 call->command->options[option].name, least, INT32_MAX, word);
	return 0;
}

int option_time(const struct invocation *call, size_t option, uint64_t *value, struct error *error)
{
	if (call->options[option] && time_parse(call->options[option], value, error))
		return failed_in(error, "--%s", call->command->options[option].name);
	return 0;
}
