/* A BPF map of an engine, and for an array its contents in this process's memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum map_name {
	/* Handed on from policy to policy. */
	WEIR_MAP_SHARED,
	WEIR_MAP_CPUS,
	WEIR_MAP_EVENTS,
	WEIR_MAP_MANY,
	WEIR_MAP_SOURCES,
	WEIR_MAP_QUEUE,
	WEIR_MAP_TABS,
	WEIR_MAP_PRESENCE,
	/* New for each policy. */
	WEIR_MAP_RULES,
	WEIR_MAP_METERS,
	WEIR_MAP_STEPS,
	WEIR_MAP_CELLS,
	WEIR_MAP_POLICY,
	/* New for each program. */
	WEIR_MAP_STAMP,
	WEIR_MAP_NAMES,
};

struct map {
	int fd;
	uint32_t count; /* of elements; 0 while there is no map */
	void *data;
	size_t size; /* of `data` */
};

const char *map_label(enum map_name name);

int map_create(struct map *map, enum map_name name, size_t count, struct error *error);
/* Takes a reference of its own to the map behind `fd`. */
int map_adopt(struct map *map, enum map_name name, int fd, struct error *error);
void map_close(struct map *map);

/* Fills `fds`, which the caller closes, with the maps that a program holds, and -1 for the rest. */
int maps_of_program(int program_fd, int fds[WEIR_MAP_NAMES], struct error *error);

uint32_t map_id(const struct map *map);
/* By the kernel's account. */
uint64_t map_memory(const struct map *map);
