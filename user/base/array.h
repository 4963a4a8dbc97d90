/* Arrays that grow: any struct with the members `at` and `count`, all zero at first. */
#pragma once

#include <errno.h>
#include <stdlib.h>

/* The room doubles whenever the count reaches a power of two. */
static inline void *array_with_room(void *at, size_t count, size_t item_size)
{
	return count & (count - 1) ? at : reallocarray(at, count ? 2 * count : 1, item_size);
}

/* Evaluates to 0 or -ENOMEM. */
#define APPEND(array, item)                                                                        \
	({                                                                                         \
		void *roomy = array_with_room((array)->at, (array)->count, sizeof(item));          \
		if (roomy) {                                                                       \
			(array)->at = roomy;                                                       \
			(array)->at[(array)->count++] = (item);                                    \
		}                                                                                  \
		roomy ? 0 : -ENOMEM;                                                               \
	})
