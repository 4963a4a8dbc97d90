/*
 * packets [PATTERN]: the cost of a packet above an empty program, for weir and for the baseline.
 * Prints a row for tests/bench/report for each workload whose name matches the shell pattern.
 */
#include <bpf/libbpf.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/scope.h"
#include "kernel/probe.h"
#include "kernel/readings.h"
#include "stopwatch.h"

#include "textbook.skel.h"

#define ROUNDS 11
#define FEW_SOURCES 1000
#define FEW_SOURCES_LAP 1500000
#define MANY_SOURCES_LAP 450000
#define MOST_STAGES 2
#define MIB (1024.0 * 1024)

/* A limiter under test: one program, or XDP and then tc. */
struct runner {
	const struct workload *workload;
	struct loaded *weir;
	struct textbook_bpf *textbook;
	struct subject stages[MOST_STAGES];
	int stage_count;
	double started;
	/* The quickest laps so far: a neighbour on the host can only slow one down. */
	double ns[MOST_STAGES];
	double empty_ns[MOST_STAGES];
};

static void runner_close(struct runner *runner)
{
	loaded_close(&runner->weir);
	textbook_bpf__destroy(runner->textbook);
}

static void add_stage(struct runner *runner, enum weir_hook hook, int fd)
{
	if (fd >= 0)
		runner->stages[runner->stage_count++] = (struct subject){.hook = hook, .fd = fd};
}

static int load_weir(struct runner *runner, uint64_t seed, struct error *error)
{
	const struct load_options options = {.placement = runner->workload->placement};
	SCOPED_FILE FILE *list = tmpfile();
	SCOPED_MEMORY char *policy = NULL;
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", list ? fileno(list) : -1);
	policy = workload_policy(runner->workload, seed, path);
	if (!policy)
		return out_of_memory(error);
	if (loaded_create(policy, &options, NULL, &runner->weir, error))
		return -1;
	engine_start(runner->weir->engine);
	add_stage(runner, WEIR_XDP, runner->weir->xdp_fd);
	add_stage(runner, WEIR_TC, runner->weir->tc_fd);
	return 0;
}

static int load_textbook(struct runner *runner, struct error *error)
{
	const struct workload *workload = runner->workload;
	struct textbook_bpf *textbook = runner->textbook = textbook_bpf__open();

	if (!textbook)
		return refused(error, "cannot open the baseline: %m");
	textbook->rodata->packet_ns = NS_PER_S / workload->rate;
	textbook->rodata->burst_ns = NS_PER_S / 4;
	if (workload->table)
		bpf_map__set_max_entries(textbook->maps.buckets, workload->table);
	if (textbook_bpf__load(textbook))
		return refused(error, "cannot load the baseline: %m");
	add_stage(runner, WEIR_XDP, bpf_program__fd(textbook->progs.textbook));
	return 0;
}

static int run_lap(struct stopwatch *stopwatch, struct runner *runner, uint64_t seed, bool counts,
                   struct error *error)
{
	const uint32_t packets =
	        runner->workload->sources > FEW_SOURCES ? MANY_SOURCES_LAP : FEW_SOURCES_LAP;

	stopwatch_aim(stopwatch, runner->workload, seed);
	for (int i = 0; i < runner->stage_count; i++) {
		struct subject empty = stopwatch_empty(stopwatch, runner->stages[i].hook);
		const double floor = stopwatch_time(stopwatch, &empty, packets);
		const double cost = stopwatch_time(stopwatch, &runner->stages[i], packets);

		if (floor < 0 || cost < 0)
			return refused(error, "the test run failed");
		if (counts) {
			runner->ns[i] = MIN(runner->ns[i] ?: cost, cost);
			runner->empty_ns[i] = MIN(runner->empty_ns[i] ?: floor, floor);
		}
	}
	return 0;
}

/* By the driver's count. The baseline can race past its rate, and a flow's two rules bind as one.
 */
static bool verdicts_are_right(const struct runner *runner)
{
	const struct workload *workload = runner->workload;
	const struct subject *last = &runner->stages[runner->stage_count - 1];
	const double passed = (double)last->passed;
	const uint32_t total = runner->weir ? workload->total : 0;
	const double per_second = total ?: (double)workload->sources * workload->rate;
	const double most = per_second * (0.25 + seconds_now() - runner->started);

	if (total || workload->expect == HELD_TO_RATE)
		return passed >= per_second / 4 && passed <= most * (runner->weir ? 1 : 2);
	return (double)last->dropped <= (workload->expect == MOST_PASS ? passed / 50 : 0);
}

static bool counters_are_right(const struct runner *runner)
{
	const struct subject *last = &runner->stages[runner->stage_count - 1];
	struct interface_reading reading;
	uint64_t counted[2] = {};

	if (!runner->weir)
		return true;
	engine_read_interface(runner->weir->engine, &reading);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++)
			counted[verdict == WEIR_DROPPED] +=
			        reading.tally[direction].of[verdict].packets;
	return counted[0] == last->passed && counted[1] == last->dropped;
}

static double ns_above_empty(const struct runner *runner)
{
	double ns = 0;

	for (int i = 0; i < runner->stage_count; i++)
		ns += runner->ns[i] - runner->empty_ns[i];
	return ns;
}

/* The two take turns, after laps that fill their tables. */
static int race(struct stopwatch *stopwatch, struct runner *runners[2], uint64_t seed,
                struct error *error)
{
	const int warm_up = runners[0]->workload->table ? 14 : 2;

	runners[0]->started = runners[1]->started = seconds_now();
	for (int round = -warm_up; round < ROUNDS; round++)
		for (int i = 0; i < 2; i++)
			if (run_lap(stopwatch, runners[i], seed, round >= 0, error))
				return -1;
	for (int i = 0; i < 2; i++)
		if (!verdicts_are_right(runners[i]) || !counters_are_right(runners[i]))
			return refused(error, "%s: wrong counts, with %lu passed and %lu dropped",
			               runners[i]->weir ? "weir" : "baseline",
			               runners[i]->stages[0].passed, runners[i]->stages[0].dropped);
	return 0;
}

static const struct workload *rival_of(const struct workload *workload)
{
	for (size_t i = 0; workload->variant_of && i < workload_count; i++)
		if (strcmp(workloads[i].name, workload->variant_of) == 0)
			return &workloads[i];
	return workload;
}

static const char *kind_of(const struct workload *workload)
{
	if (workload->variant_of)
		return "variant";
	return workload->target ? "packet" : "other";
}

static int measure(struct stopwatch *stopwatch, const struct workload *workload,
                   struct error *error)
{
	SCOPED(runner_close) struct runner weir = {.workload = workload};
	SCOPED(runner_close) struct runner rival = {.workload = rival_of(workload)};
	struct runner *runners[] = {&weir, &rival};
	uint64_t seed;

	if (getrandom(&seed, sizeof(seed), 0) < 0)
		return refused(error, "cannot get random numbers: %m");
	if (load_weir(&weir, seed, error) ||
	    (workload->variant_of ? load_weir(&rival, seed, error)
	                          : load_textbook(&rival, error)) ||
	    race(stopwatch, runners, seed, error))
		return failed_in(error, "%s", workload->name);
	printf("%s\t%s\t%.1f\t%.1f\tns\t%g\n", kind_of(workload), workload->name,
	       ns_above_empty(&weir), ns_above_empty(&rival), workload->target);
	if (workload == &workloads[0])
		printf("budget\tThe default table, with all other maps\t%.1f\t48\tMiB\t1\n",
		       (double)engine_memory(weir.weir->engine) / MIB);
	return fflush(stdout);
}

int main(int argc, char **argv)
{
	SCOPED(stopwatch_close) struct stopwatch *stopwatch = stopwatch_create();
	struct error error = {.text = "cannot load the driver; run this as root"};
	bool failed = !stopwatch;

	for (size_t i = 0; i < workload_count && !failed; i++)
		if (argc < 2 || fnmatch(argv[1], workloads[i].name, 0) == 0)
			failed = measure(stopwatch, &workloads[i], &error);
	if (failed)
		fprintf(stderr, "packets: %s\n", error.text);
	return failed;
}
