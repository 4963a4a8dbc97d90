/* The largest policy that the limits allow gets past the verifier, and works. */
#include <sys/mman.h>

#include "policy/bounds.h"
#include "rig.h"

#define FIRST_PORT 1000
/* Beside them: the list, an allow and the rules for single addresses. */
#define NESTED_GROUPS (WEIR_MAX_GROUPS - 3)
#define SINGLES (MAX_LIMIT_RULES - NESTED_GROUPS * WEIR_MAX_TOTALS)

static struct prefix listed(uint32_t i)
{
	return nth_source(ip(i % 4 ? "64.0.0.0" : "2001:db9::"), i * 2);
}

static struct prefix single(uint32_t i)
{
	return nth_source(ip(i % 4 ? "11.0.0.0" : "2001:dba::"), i * 2);
}

/* In memory, so that nothing is left behind. Returns its descriptor. */
static int write_list(uint32_t entries)
{
	int fd = memfd_create("list", MFD_CLOEXEC);
	SCOPED_FILE FILE *out = fdopen(dup(fd), "w");
	char text[PREFIX_TEXT_SIZE];

	assert_non_null(out);
	for (uint32_t i = 0; i < entries; i++) {
		struct prefix address = listed(i);

		fprintf(out, "%s\n", prefix_format(&address, text));
	}
	return fd;
}

/* Every group matches FIRST_PORT, and between them they use every feature. */
static void print_nested_groups(FILE *out)
{
	static const char *const actions[] = {"drop", "mark 1", "dscp 8", "ban 1s", "ecn", "delay"};

	for (uint32_t group = 0; group < NESTED_GROUPS; group++)
		for (uint32_t depth = 0; depth < WEIR_MAX_TOTALS; depth++)
			fprintf(out,
			        "limit 10.0.0.0/%u,2001:db8::/%u dport %u-%u "
			        "1/day burst %u %s 1gbit burst 1mb total 1mpps 10gbit burst 1gb "
			        "%s\n",
			        8 + depth, 65 + depth, FIRST_PORT, FIRST_PORT + group,
			        group == NESTED_GROUPS / 2 ? 7 : 100,
			        group % 6 == 1 ? "stepped" : "",
			        group == NESTED_GROUPS / 2 ? "drop"
			                                   : actions[group % ARRAY_SIZE(actions)]);
}

static char *policy_of(int list_fd, uint32_t singles)
{
	char address[PREFIX_TEXT_SIZE];
	char *text = NULL;
	size_t size;
	SCOPED_FILE FILE *out = open_memstream(&text, &size);

	fprintf(out, "attach sources %d\n", WEIR_DEFAULT_SOURCES);
	for (uint32_t i = 0; i < singles; i++) {
		struct prefix source = single(i);

		fprintf(out, "limit %s 1/day burst %u\n", prefix_format(&source, address),
		        1 + i % 5);
	}
	print_nested_groups(out);
	fprintf(out, "block @/proc/self/fd/%d\n", list_fd);
	fputs("allow to 203.0.113.0/24 from 64.0.0.0/8 tcp syn sport 1\n", out);
	fclose(TAKE(out));
	return text;
}

static void try_policy(struct rig *rig, uint32_t entries, uint32_t singles)
{
	SCOPED_FD int list_fd = write_list(entries);
	SCOPED_MEMORY char *text = policy_of(list_fd, singles);
	uint64_t seed = rig_seed(rig);

	rig_load(rig, "%s", text);
	for (uint32_t i = 0; i < 1000; i++) {
		uint32_t entry = i < 2 ? i * (entries - 1) : random_below(&seed, entries);
		struct packet blocked = PACKET(.from = listed(entry));
		struct packet beside = PACKET(.from = nth_source(listed(entry), 1));

		assert_false(rig_passes(rig, &blocked));
		assert_true(rig_passes(rig, &beside));
	}
	for (uint32_t rule = singles - 1; rule < singles; rule -= 97) {
		struct packet packet = PACKET(.from = single(rule));

		assert_int_equal(rig_send(rig, &packet, 6), 1 + rule % 5);
		assert_packets(rig_rule(rig, rule).tally, WEIR_DROPPED, 5 - rule % 5);
	}
	for (int family = 0; family < WEIR_FAMILIES; family++) {
		struct packet packet =
		        PACKET(.from = ip(family == WEIR_IPV4 ? "10.0.0.1" : "2001:db8::1"),
		               .dport = FIRST_PORT);

		assert_int_equal(rig_send(rig, &packet, 20), 7);
	}
}

static void the_largest_policy_loads_and_works(struct rig *rig)
{
	try_policy(rig, MAX_LISTED_PREFIXES, SINGLES);
}

/* As hard for the verifier, and quick enough to try in every placement on every kernel. */
static void the_most_groups_and_totals_load_and_work(struct rig *rig)
{
	try_policy(rig, 1000, 1000);
}

RIG_TESTS(RIG_TEST(the_largest_policy_loads_and_works, EVERYWHERE),
          RIG_TEST(the_most_groups_and_totals_load_and_work, EVERYWHERE | AT_ANY_EFFORT));
