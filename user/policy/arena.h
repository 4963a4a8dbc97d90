/* Memory that is handed out piece by piece and freed all at once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zero is an empty arena. */
struct arena {
	struct arena_block *newest;
	size_t used; /* of the newest block */
};

/* These return NULL when out of memory. What arena_take() returns is not cleared. */
void *arena_take(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
void arena_free(struct arena *arena);

/* malloc() for an array that may run to megabytes, where page faults would be the main cost. */
void *bulk_alloc(size_t size);
/* Moves a full array, or NULL, to a larger one of up to `most` items. A failure leaves it alone. */
void *bulk_grow(void *array, size_t item_size, uint32_t *capacity, uint32_t most);
