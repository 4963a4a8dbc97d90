/* Any bytes are refused, or are a sorted list that reads back the same from plain text. */
#include "harness.h"
#include "policy/list.h"

#define MOST_PREFIXES 2000

static int read_bytes(const void *bytes, size_t size, struct arena *arena, struct list *list)
{
	SCOPED_FILE FILE *file = fmemopen((void *)bytes, size, "r");
	struct error error;
	const int status = list_read(file, MOST_PREFIXES, arena, list, &error);

	assert(!status || (error.status == STATUS_BAD_INPUT && !strncmp(error.text, "list:", 5)));
	return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char plain[MOST_PREFIXES * PREFIX_TEXT_SIZE];
	SCOPED(arena_free) struct arena arena = {0};
	struct list list = {.path = "list"};
	struct list again = list;
	char *end = plain;

	if (read_bytes(data, size, &arena, &list))
		return 0;
	for (uint32_t i = 0; i < list.count; i++) {
		assert(!i || prefix_compare(&list.prefixes[i - 1], &list.prefixes[i]) < 0);
		end += strlen(prefix_format(&list.prefixes[i], end));
		*end++ = '\n';
	}

	const int status = read_bytes(plain, (size_t)(end - plain), &arena, &again);
	assert(!status && again.count == list.count);
	assert(!memcmp(again.prefixes, list.prefixes, list.count * sizeof(*list.prefixes)));
	return 0;
}
