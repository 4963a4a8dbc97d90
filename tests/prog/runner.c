/* Runs each of a program's tests in each of its placements. */
#include "rig.h"

#define FIRST_MIDNIGHT (20000 * DAY)

struct placed_test {
	const struct rig_test *test;
	struct rig rig;
	char name[128];
};

uint64_t setting(const char *variable, uint64_t otherwise)
{
	const char *text = getenv(variable);

	return text && *text ? strtoull(text, NULL, 10) : otherwise;
}

uint32_t scaled(uint32_t count)
{
	return count * setting("WEIR_TEST_EFFORT", 100) / 100 ?: 1;
}

uint64_t rig_seed(const struct rig *rig)
{
	return setting("WEIR_TEST_SEED", 1) * PLACEMENTS + rig->options.placement;
}

static void run(void **state)
{
	struct placed_test *placed = *state;

	move_to_cpu(0);
	placed->test->run(&placed->rig);
	rig_unload(&placed->rig);
}

static int clean_up(void **state)
{
	struct placed_test *placed = *state;

	loaded_close(&placed->rig.loaded);
	return 0;
}

static struct CMUnitTest place(const struct rig_test *test, enum placement placement,
                               struct placed_test *placed)
{
	static const char *const names[] = {"xdp", "tc_ingress", "tc_egress", "xdp_and_tc"};

	placed->test = test;
	placed->rig = (struct rig){
	        .options = {.placement = placement, .engine.set_clock = true},
	        .now_ns = FIRST_MIDNIGHT,
	};
	snprintf(placed->name, sizeof(placed->name), "%s/%s", test->name, names[placement]);
	return (struct CMUnitTest){placed->name, run, NULL, clean_up, placed};
}

/* Loading a program is what takes the time, so with less than full effort the tests take turns. */
static unsigned int placements_for(size_t index)
{
	unsigned int wanted = rig_tests[index].placements;
	size_t turn = index + setting("WEIR_TEST_SEED", 1);

	if (setting("WEIR_TEST_EFFORT", 100) >= 100 || wanted & AT_ANY_EFFORT)
		return wanted;
	while (!(wanted >> turn % PLACEMENTS & 1))
		turn++;
	return 1 << turn % PLACEMENTS;
}

int main(int argc, char **argv)
{
	struct placed_test placed[rig_test_count * PLACEMENTS];
	struct CMUnitTest tests[rig_test_count * PLACEMENTS];
	size_t count = 0;

	for (size_t i = 0; i < rig_test_count * PLACEMENTS; i++) {
		const struct rig_test *test = &rig_tests[i / PLACEMENTS];

		if (placements_for(i / PLACEMENTS) >> i % PLACEMENTS & 1) {
			tests[count] = place(test, i % PLACEMENTS, &placed[count]);
			count++;
		}
	}
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;
}
