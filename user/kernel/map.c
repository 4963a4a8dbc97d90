#include "kernel/map.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/scope.h"
#include "kernel/parts.h"

#define MOST_PROGRAM_MAPS 64

static const struct {
	const char *label;
	enum bpf_map_type type;
	uint32_t key_size;
	uint32_t value_size;
} kinds[WEIR_MAP_NAMES] = {
#define ARRAY(value_type) BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), sizeof(value_type)
        [WEIR_MAP_SHARED] = {"weir_shared", ARRAY(struct weir_shared)},
        [WEIR_MAP_CPUS] = {"weir_cpus", ARRAY(struct weir_cpu)},
        [WEIR_MAP_EVENTS] = {"weir_events", BPF_MAP_TYPE_RINGBUF, 0, 0},
        [WEIR_MAP_MANY] = {"weir_many", ARRAY(struct weir_rule_state)},
        [WEIR_MAP_SOURCES] = {"weir_sources", BPF_MAP_TYPE_HASH, sizeof(uint64_t),
                              sizeof(struct weir_source)},
        [WEIR_MAP_QUEUE] = {"weir_queue", BPF_MAP_TYPE_QUEUE, 0, sizeof(uint64_t)},
        [WEIR_MAP_TABS] = {"weir_tabs", ARRAY(struct weir_tab_line)},
        [WEIR_MAP_PRESENCE] = {"weir_presence", ARRAY(uint64_t)},
        [WEIR_MAP_RULES] = {"weir_rules", ARRAY(struct weir_rule)},
        [WEIR_MAP_METERS] = {"weir_meters", ARRAY(struct weir_meter)},
        [WEIR_MAP_STEPS] = {"weir_steps", ARRAY(struct weir_step)},
        [WEIR_MAP_CELLS] = {"weir_cells", ARRAY(uint64_t)},
        [WEIR_MAP_POLICY] = {"weir_policy", ARRAY(uint64_t)},
        [WEIR_MAP_STAMP] = {"weir_stamp", ARRAY(struct stamp)},
#undef ARRAY
};

const char *map_label(enum map_name name)
{
	return kinds[name].label;
}

static struct bpf_map_info info_of(int fd)
{
	struct bpf_map_info info = {};
	uint32_t size = sizeof(info);

	bpf_obj_get_info_by_fd(fd, &info, &size);
	return info;
}

/* Takes over `fd`. */
static int map_wrap(struct map *map, enum map_name name, int fd, struct error *error)
{
	const struct bpf_map_info info = info_of(fd);
	const size_t size = (size_t)info.max_entries * info.value_size;
	void *data = NULL;

	if (info.map_flags & BPF_F_MMAPABLE)
		data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (!info.max_entries || data == MAP_FAILED) {
		error_set(error, STATUS_REFUSED, "cannot open the map %s: %m", map_label(name));
		close(fd);
		return -1;
	}
	*map = (struct map){fd, info.max_entries, data, data ? size : 0};
	return 0;
}

int map_create(struct map *map, enum map_name name, size_t count, struct error *error)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
	            .map_flags = kinds[name].type == BPF_MAP_TYPE_ARRAY ? BPF_F_MMAPABLE : 0);
	const int fd = bpf_map_create(kinds[name].type, kinds[name].label, kinds[name].key_size,
	                              kinds[name].value_size, count, &options);

	if (fd >= 0)
		return map_wrap(map, name, fd, error);
	if (errno == EPERM)
		return refused(error,
		               "the kernel does not let this process use BPF; run weir as root");
	if (errno != ENOMEM && errno != E2BIG)
		return refused(error, "the kernel refuses the map %s: %m", map_label(name));
	if (name >= WEIR_MAP_SOURCES && name <= WEIR_MAP_PRESENCE)
		return refused(error, "too little memory for the table of sources; "
		                      "attach with a smaller \"sources N\"");
	return refused(error, "too little memory for the map %s", map_label(name));
}

int map_adopt(struct map *map, enum map_name name, int fd, struct error *error)
{
	const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < 0)
		return refused(error, "cannot open the map %s: %m", map_label(name));
	return map_wrap(map, name, copy, error);
}

void map_close(struct map *map)
{
	if (map->data)
		munmap(map->data, map->size);
	if (map->count)
		close(map->fd);
	*map = (struct map){};
}

/* Takes over `fd`. */
static void file_by_label(int fd, int fds[WEIR_MAP_NAMES])
{
	const struct bpf_map_info info = info_of(fd);

	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++) {
		if (fds[name] < 0 && strcmp(info.name, map_label(name)) == 0) {
			fds[name] = fd;
			return;
		}
	}
	close(fd);
}

int maps_of_program(int program_fd, int fds[WEIR_MAP_NAMES], struct error *error)
{
	uint32_t ids[MOST_PROGRAM_MAPS] = {};
	struct bpf_prog_info info = {.nr_map_ids = ARRAY_SIZE(ids), .map_ids = (uintptr_t)ids};
	uint32_t size = sizeof(info);

	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++)
		fds[name] = -1;
	if (bpf_obj_get_info_by_fd(program_fd, &info, &size) < 0)
		return refused(error, "cannot inspect a BPF program: %m");
	for (size_t i = 0; i < ARRAY_SIZE(ids) && ids[i]; i++) {
		const int fd = bpf_map_get_fd_by_id(ids[i]);

		if (fd < 0)
			return refused(error, "cannot open a BPF map: %m");
		file_by_label(fd, fds);
	}
	return 0;
}

uint32_t map_id(const struct map *map)
{
	return info_of(map->fd).id;
}

uint64_t map_memory(const struct map *map)
{
	static const char field[] = "memlock:";
	SCOPED_FILE FILE *file = NULL;
	char text[128];

	snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", map->fd);
	file = map->count ? fopen(text, "re") : NULL;
	while (file && fgets(text, sizeof(text), file))
		if (strncmp(text, field, strlen(field)) == 0)
			return strtoull(text + strlen(field), NULL, 10);
	return 0;
}
