/* Loads the BPF object over an engine's maps, specialised for its policy and a role. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>

#include "base/scope.h"
#include "kernel/parts.h"

#include "firewall.skel.h"
#include "full.skel.h"
#include "plain.skel.h"
#include "unban.skel.h"

typedef const void *(*build)(size_t *size);

static void object_close(struct bpf_object **object)
{
	bpf_object__close(*object);
}

static build smallest_build(uint32_t features)
{
	if (!(features & ~WEIR_PLAIN_FEATURES))
		return plain_bpf__elf_bytes;
	return features & ~WEIR_FIREWALL_FEATURES ? full_bpf__elf_bytes : firewall_bpf__elf_bytes;
}

static struct bpf_object *object_open(build bytes_of)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "weir_bpf");
	size_t size;
	const void *bytes = bytes_of(&size);

	/* Errors are one line. This variable adds libbpf's own account, with the verifier's log. */
	if (!getenv("WEIR_DEBUG"))
		libbpf_set_print(NULL);
	return bpf_object__open_mem(bytes, size, &options);
}

int program_load_failure(struct error *error)
{
	if (errno == ENOMEM)
		return refused(error, "too little memory to load the BPF program");
	return refused(error, "the kernel refuses the BPF program: %m; WEIR_DEBUG=1 shows why");
}

/* Returns a descriptor of its own for the program of that name, the only one that is loaded. */
static int load_only(const struct engine *engine, build from, const char *program_name,
                     const struct weir_shape *shape, struct error *error)
{
	SCOPED(object_close) struct bpf_object *object = object_open(from);
	const struct bpf_program *program;
	struct bpf_program *each;
	int fd;

	if (!object || bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"),
	                                          shape, sizeof(*shape)))
		return program_load_failure(error);
	program = bpf_object__find_program_by_name(object, program_name);
	bpf_object__for_each_program(each, object) bpf_program__set_autoload(each, each == program);
	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++) {
		struct bpf_map *map = bpf_object__find_map_by_name(object, map_label(name));

		if (map && (engine->maps[name].count ? bpf_map__reuse_fd(map, engine->maps[name].fd)
		                                     : bpf_map__set_autocreate(map, false)))
			return program_load_failure(error);
	}
	if (bpf_object__load(object))
		return program_load_failure(error);
	fd = fcntl(bpf_program__fd(program), F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? program_load_failure(error) : fd;
}

static int seed_flows(struct weir_flow_hash *hash, struct error *error)
{
	struct weir_flow_hash seeded;

	if (getrandom(&seeded, sizeof(seeded), 0) != sizeof(seeded))
		return refused(error, "cannot get random numbers: %m");
	memcpy(seeded.netmask, hash->netmask, sizeof(seeded.netmask));
	*hash = seeded;
	return 0;
}

/* The program holds all that the next command needs, whether its code uses it or not. */
static int bind_maps(const struct engine *engine, int program_fd, struct weir_role role,
                     struct error *error)
{
	SCOPED(map_close) struct map stamp = {};

	if (map_create(&stamp, WEIR_MAP_STAMP, 1, error))
		return -1;
	*(struct stamp *)stamp.data = engine->stamp;
	((struct stamp *)stamp.data)->role = role;
	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++)
		if (bpf_prog_bind_map(program_fd,
		                      name == WEIR_MAP_STAMP ? stamp.fd : engine->maps[name].fd,
		                      NULL))
			return program_load_failure(error);
	return 0;
}

int engine_load(struct engine *engine, struct weir_role role, struct error *error)
{
	struct weir_shape shape = engine->shapes[role.direction];
	int fd;

	shape.role = role;
	shape.features |= role.stage == WEIR_WHOLE ? 0 : WEIR_USES_STAGES;
	if (seed_flows(&shape.flow, error))
		return -1;
	fd = load_only(engine, smallest_build(shape.features),
	               role.hook == WEIR_XDP ? "weir_xdp" : "weir_tc", &shape, error);
	if (fd >= 0 && bind_maps(engine, fd, role, error)) {
		close(fd);
		return -1;
	}
	return fd;
}

int program_load_unban(const struct engine *engine, struct error *error)
{
	const struct weir_shape shape = {.tab_lines = engine->maps[WEIR_MAP_TABS].count};

	return load_only(engine, unban_bpf__elf_bytes, "weir_unban", &shape, error);
}
