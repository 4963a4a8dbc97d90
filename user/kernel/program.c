/* Loads the BPF object over an engine's maps, specialised for its policy and a role. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>

#include "base/scope.h"
#include "kernel/parts.h"

#include "weir.skel.h"

static void skeleton_close(struct weir_bpf **skeleton)
{
	weir_bpf__destroy(*skeleton);
}

static struct weir_bpf *skeleton_open(void)
{
	/* Errors are one line. This variable adds libbpf's own account, with the verifier's log. */
	if (!getenv("WEIR_DEBUG"))
		libbpf_set_print(NULL);
	return weir_bpf__open();
}

int program_load_failure(struct error *error)
{
	if (errno == ENOMEM)
		return refused(error, "too little memory to load the BPF program");
	return refused(error, "the kernel refuses the BPF program: %m; WEIR_DEBUG=1 shows why");
}

/* Returns a descriptor of its own for `program`, the only one that is loaded. */
static int load_only(const struct engine *engine, struct weir_bpf *skeleton,
                     const struct bpf_program *program, struct error *error)
{
	struct bpf_program *each;
	int fd;

	bpf_object__for_each_program(each, skeleton->obj)
	        bpf_program__set_autoload(each, each == program);
	for (enum map_name name = 0; name < WEIR_MAP_NAMES; name++) {
		struct bpf_map *map = bpf_object__find_map_by_name(skeleton->obj, map_label(name));

		if (map && (engine->maps[name].count ? bpf_map__reuse_fd(map, engine->maps[name].fd)
		                                     : bpf_map__set_autocreate(map, false)))
			return program_load_failure(error);
	}
	if (weir_bpf__load(skeleton))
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
	SCOPED(skeleton_close) struct weir_bpf *skeleton = skeleton_open();
	struct weir_shape *shape;
	int fd;

	if (!skeleton)
		return program_load_failure(error);
	shape = &skeleton->rodata->shape;
	*shape = engine->shapes[role.direction];
	shape->role = role;
	if (seed_flows(&shape->flow, error))
		return -1;
	fd = load_only(engine, skeleton,
	               role.hook == WEIR_XDP ? skeleton->progs.weir_xdp : skeleton->progs.weir_tc,
	               error);
	if (fd >= 0 && bind_maps(engine, fd, role, error)) {
		close(fd);
		return -1;
	}
	return fd;
}

int program_load_unban(const struct engine *engine, struct error *error)
{
	SCOPED(skeleton_close) struct weir_bpf *skeleton = skeleton_open();

	if (!skeleton)
		return program_load_failure(error);
	return load_only(engine, skeleton, skeleton->progs.weir_unban, error);
}
