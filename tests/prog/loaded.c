#include "loaded.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/pkt_cls.h>
#include <string.h>

#include "base/scope.h"
#include "policy/parse.h"

static int load_programs(struct loaded *loaded, const struct load_options *options,
                         struct error *error)
{
	bool split = options->placement == IN_XDP_AND_TC;
	struct weir_role xdp = {.hook = WEIR_XDP, .stage = split ? WEIR_FRONT : WEIR_WHOLE};
	struct weir_role tc = {
	        .hook = WEIR_TC,
	        .direction = options->placement == IN_TC_EGRESS ? WEIR_OUT : WEIR_IN,
	        .stage = split ? WEIR_BACK : WEIR_WHOLE,
	        .raw_ip = options->raw_ip,
	};

	if (split || options->placement == IN_XDP) {
		loaded->xdp_fd = engine_load(loaded->engine, xdp, error);
		if (loaded->xdp_fd < 0)
			return -1;
	}
	if (options->placement == IN_XDP)
		return 0;
	loaded->tc_fd = engine_load(loaded->engine, tc, error);
	return loaded->tc_fd < 0 ? -1 : 0;
}

int loaded_create(const char *text, const struct load_options *options,
                  const struct loaded *previous, struct loaded **loaded, struct error *error)
{
	SCOPED(loaded_close) struct loaded *next = malloc(sizeof(*next));

	if (!next)
		return out_of_memory(error);
	*next = (struct loaded){.xdp_fd = -1, .tc_fd = -1};
	if (policy_parse(text, &next->policy, error) ||
	    plan_build(&next->policy, &next->plan, error) ||
	    engine_create(&next->plan, previous ? previous->engine : NULL, &options->engine,
	                  &next->engine, error) ||
	    load_programs(next, options, error))
		return -1;
	*loaded = TAKE(next);
	return 0;
}

void loaded_close(struct loaded **loaded)
{
	SCOPED_MEMORY struct loaded *old = TAKE(*loaded);

	if (!old)
		return;
	release_fd(&old->xdp_fd);
	release_fd(&old->tc_fd);
	engine_close(&old->engine);
	plan_free(&old->plan);
	policy_free(&old->policy);
}

static struct __sk_buff context_of(const struct packet *packet)
{
	return (struct __sk_buff){
	        .mark = packet->mark,
	        .gso_size = packet->gso_size,
	        .gso_segs = packet->gso_segs,
	        .data_end = packet->linear,
	};
}

/* `context` is NULL for XDP. */
static int test_run(int program_fd, const struct packet *packet, uint32_t count,
                    struct __sk_buff *context, struct packet *after)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet->bytes,
	            .data_size_in = packet->length, .data_out = after ? after->bytes : NULL,
	            .data_size_out = after ? PACKET_ROOM : 0, .repeat = (int)count,
	            .ctx_in = context, .ctx_size_in = context ? sizeof(*context) : 0,
	            .ctx_out = context, .ctx_size_out = context ? sizeof(*context) : 0);
	int failure = bpf_prog_test_run_opts(program_fd, &run);

	if (failure)
		return failure;
	if (after)
		after->length = run.data_size_out;
	/* TC_ACT_UNSPEC is -1, which would read as an errno. */
	return (uint8_t)run.retval;
}

int run_repeatedly(int program_fd, enum weir_hook hook, const struct packet *packet, uint32_t count)
{
	struct __sk_buff context = context_of(packet);

	return test_run(program_fd, packet, count, hook == WEIR_TC ? &context : NULL, NULL);
}

static int judge(int code, uint8_t pass, uint8_t drop, struct outcome *outcome)
{
	if (code < 0)
		return code;
	outcome->dropped = code == drop;
	return code == drop || code == pass ? 0 : -EPROTO;
}

static int run_tc(int program_fd, const struct packet *packet, struct outcome *outcome,
                  struct packet *after)
{
	struct __sk_buff context = context_of(packet);
	int code = test_run(program_fd, packet, 1, &context, after);

	outcome->mark = context.mark;
	outcome->departure_ns = context.tstamp;
	outcome->diverted = context.cb[WEIR_DIVERT_CB] == WEIR_DIVERT_MAGIC;
	return judge(code, (uint8_t)TC_ACT_UNSPEC, TC_ACT_SHOT, outcome);
}

int loaded_run(const struct loaded *loaded, const struct packet *packet, struct outcome *outcome,
               struct packet *after)
{
	struct packet between;
	struct packet *middle = after ?: &between;

	*outcome = (struct outcome){.mark = packet->mark};
	memcpy(middle, packet, offsetof(struct packet, bytes));
	if (loaded->xdp_fd < 0)
		return run_tc(loaded->tc_fd, packet, outcome, after);

	int failure = judge(test_run(loaded->xdp_fd, packet, 1, NULL, middle), XDP_PASS, XDP_DROP,
	                    outcome);

	if (failure || outcome->dropped || loaded->tc_fd < 0)
		return failure;
	return run_tc(loaded->tc_fd, middle, outcome, after);
}
