#include "policy/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* With 0, each piece is an allocation of its own, whose edges a sanitizer can watch. */
#ifndef ARENA_LARGEST_BLOCK
#define ARENA_LARGEST_BLOCK ((size_t)8 << 20)
#endif

#define FIRST_BLOCK ((size_t)4 << 10)
#define HUGE_PAGE ((size_t)2 << 20)
#define ALIGNMENT ((size_t)8)

struct arena_block {
	struct arena_block *older;
	size_t size;
	char data[];
};

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

void *bulk_alloc(size_t size)
{
	if (size < HUGE_PAGE / 2)
		return malloc(size ?: 1);

	size = round_up(size, HUGE_PAGE);
	void *memory = aligned_alloc(HUGE_PAGE, size);
	if (memory)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void *bulk_grow(void *array, size_t item_size, uint32_t *capacity, uint32_t most)
{
	/* Pages that are never touched cost nothing, so big steps are cheaper than copying. */
	const uint32_t larger = *capacity < most / 64 ? *capacity * 8 + 8 : most;
	void *grown = bulk_alloc(larger * item_size);

	if (!grown)
		return NULL;
	if (array)
		memcpy(grown, array, *capacity * item_size);
	free(array);
	*capacity = larger;
	return grown;
}

static struct arena_block *add_block(struct arena *arena, size_t least)
{
	size_t size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK;

	if (size > ARENA_LARGEST_BLOCK)
		size = ARENA_LARGEST_BLOCK;
	if (size < least)
		size = least;

	struct arena_block *block = bulk_alloc(sizeof(*block) + size);
	if (!block)
		return NULL;
	*block = (struct arena_block){.older = arena->newest, .size = size};
	*arena = (struct arena){.newest = block};
	return block;
}

void *arena_take(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->newest;

	size = round_up(size, ALIGNMENT);
	if (!block || block->size - arena->used < size)
		block = add_block(arena, size);
	if (!block)
		return NULL;
	arena->used += size;
	return block->data + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_take(arena, size);

	return copy ? memcpy(copy, data, size) : NULL;
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
}
