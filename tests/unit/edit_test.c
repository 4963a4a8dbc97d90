/* Adding, replacing and removing rules, and comparing policies. */
#include "policy/diff.h"
#include "policy/pack.h"
#include "support.h"

static void check_rules(const struct policy *policy, const char *expected)
{
	SCOPED_POLICY wanted = policy_of(expected);
	SCOPED_MEMORY char *wanted_text = saved_policy(&wanted);
	SCOPED_MEMORY char *text = saved_policy(policy);

	assert_string_equal(text, wanted_text);
}

static void check_add(const char *before, const char *line, const char *after)
{
	SCOPED_POLICY current = policy_of(before);
	SCOPED_POLICY added = policy_of(line);
	SCOPED_POLICY next = {0};
	const struct rule *replaced;

	must(policy_add(&current, added.rules, &next, &replaced, &failure));
	check_rules(&next, after);
	check_rules(&current, before);
	assert_ptr_equal(replaced, next.count == current.count ? current.rules : NULL);
}

#define REPLACES(before, line) check_add(before, line, line)
#define JOINS(before, line) check_add(before, line, before "\n" line)

TEST(a_rule_replaces_the_one_with_its_identity)
{
	REPLACES("limit any 1pps", "limit in from any per /24,/56 2mbit ecn");
	REPLACES("limit ::1,::2 1pps", "limit ::2,::1 2pps");
	REPLACES("limit any 1pps monitor", "limit any 2pps monitor");
	REPLACES("limit ::1 1pps name a", "block ::2 name a");
	REPLACES("limit any 1pps monitor name a", "limit any 1pps name a");
	JOINS("limit any 1pps", "limit any 2pps monitor");
	JOINS("limit any 1pps", "limit any udp 1pps");
	JOINS("limit any 1pps", "limit in to any 1pps");
	JOINS("limit any 1pps", "limit any per /24,/56 9pps name a");
	JOINS("limit any per /24,/56 9pps name a", "limit any 1pps");
	JOINS("limit ::1 1pps name a", "limit to ::1 1pps name a");
	JOINS("allow ::1", "block ::1");
}

TEST(a_monitor_never_replaces_a_rule_that_enforces)
{
	SCOPED_POLICY current = policy_of("limit any 1pps name a");
	SCOPED_POLICY added = policy_of("limit any 2pps monitor name a");
	SCOPED_POLICY next = {0};
	const struct rule *replaced;

	must_refuse(policy_add(&current, added.rules, &next, &replaced, &failure), "monitor",
	            "give it another name");
}

TEST(two_additions_to_a_stored_policy_stay_apart)
{
	SCOPED_POLICY original = policy_of("block ::1");
	SCOPED_POLICY added = policy_of("block ::2\nblock ::3");
	SCOPED_POLICY stored = {0};
	SCOPED_POLICY first = {0};
	SCOPED_POLICY second = {0};
	uint64_t packed[16] = {0};
	const struct rule *replaced;

	policy_pack(&original, packed);
	must(policy_unpack(packed, sizeof(packed), &stored, &failure));
	must(policy_add(&stored, &added.rules[0], &first, &replaced, &failure));
	must(policy_add(&stored, &added.rules[1], &second, &replaced, &failure));
	check_rules(&stored, "block ::1");
	check_rules(&first, "block ::1\nblock ::2");
	check_rules(&second, "block ::1\nblock ::3");
}

/* Returns a bit for each line of `current` that goes, or -1. */
static int remove_from(const struct policy *current, const char *line)
{
	char *words[] = {(char *)line};
	SCOPED_ARENA arena = {0};
	SCOPED_POLICY next = {0};
	struct removal removal;
	struct removed removed;
	int lines = (1 << current->count) - 1;

	if (removal_parse(words, 1, &arena, &removal, &failure) ||
	    policy_remove(current, &removal, &next, &removed, &failure))
		return -1;
	assert_int_equal(next.count + removed.count, current->count);
	for (uint32_t i = 0; i < next.count; i++)
		lines &= ~(1 << (next.rules[i].line - 1));
	return lines;
}

TEST(remove_takes_a_rule_a_match_or_a_name)
{
	SCOPED_POLICY policy = policy_of("limit any per /24,/56 9pps name wide\n"
	                                 "limit any 2pps monitor\n"
	                                 "limit any 1pps\n"
	                                 "limit ::1 1pps name a\n"
	                                 "limit to ::1 1pps name a\n"
	                                 "block ::2 name b\n"
	                                 "block ::2 name c\n");

	for (uint32_t i = 0; i < policy.count; i++)
		assert_int_equal(remove_from(&policy, saved(&policy.rules[i])), 1 << i);
	assert_int_equal(remove_from(&policy, "limit any per /24,/56"), 1 << 0);
	assert_int_equal(remove_from(&policy, "limit any monitor"), 1 << 1);
	assert_int_equal(remove_from(&policy, "limit any"), 1 << 2);
	assert_int_equal(remove_from(&policy, "limit any 7mbit"), 1 << 2);
	assert_int_equal(remove_from(&policy, "limit ::1"), 1 << 3);
	assert_int_equal(remove_from(&policy, "name a"), 1 << 3 | 1 << 4);
	assert_int_equal(remove_from(&policy, "name gone"), 0);
	assert_int_equal(remove_from(&policy, "block ::3 name b"), 0);
	assert_int_equal(remove_from(&policy, "limit ::1 1pps monitor"), 0);
	must_refuse(remove_from(&policy, "block ::2"), "two fit", "give one of them in full");
	must_refuse(remove_from(&policy, "::2"), "no verb", "say which rule");
	must_refuse(remove_from(&policy, "name a b"), "two words", "quote a name");
}

TEST(removing_a_saved_rule_twice_takes_no_other)
{
	SCOPED_POLICY policy =
	        policy_of("limit any per /24,/56 9pps name a\nlimit any 2pps monitor");

	assert_int_equal(remove_from(&policy, "limit in from any 1pps burst 5 drop"), 0);
}

TEST(a_list_rule_is_removed_without_its_file)
{
	write_file("gone.txt", "2001:db8::/32\n");

	SCOPED_POLICY policy = policy_of("block @gone.txt\nlimit @gone.txt per /32 1pps");
	assert_int_equal(unlink("gone.txt"), 0);
	assert_int_equal(remove_from(&policy, "block @./gone.txt"), 1 << 0);
	assert_int_equal(remove_from(&policy, saved(&policy.rules[1])), 1 << 1);
}

TEST(a_diff_tells_what_became_of_each_rule)
{
	static const enum change_kind expected[] = {CHANGE_CHANGED, CHANGE_ADDED,   CHANGE_KEPT,
	                                            CHANGE_CHANGED, CHANGE_CHANGED, CHANGE_REMOVED};
	SCOPED(policy_diff_free) struct policy_diff diff = {0};

	write_file("list", "::7\n");
	SCOPED_POLICY current =
	        policy_of("block ::1\nblock ::2\nlimit any 1pps\nblock @list\nblock ::4 name a");
	write_file("list", "::8\n");
	SCOPED_POLICY next = policy_of("block ::5 name a\nblock ::3\nblock in from ::2\n"
	                               "block @list\nlimit any 1pps burst 6\nattach mode tc");

	must(policy_diff(&current, &next, &diff, &failure));
	assert_int_equal(diff.count, ARRAY_SIZE(expected));
	for (uint32_t i = 0; i < diff.count; i++)
		assert_int_equal(diff.changes[i].kind, expected[i]);
	assert_ptr_equal(diff.changes[0].before, &current.rules[4]);
	assert_ptr_equal(diff.changes[5].before, &current.rules[0]);
	assert_int_equal(diff.totals[CHANGE_CHANGED], 3);
	assert_true(diff.settings_changed);
}

TEST(lineage_follows_the_match_and_per)
{
	static const uint32_t expected[] = {4, NO_RULE, 3, 0, NO_RULE, NO_RULE, NO_RULE, 5};

	write_file("list", "::7\n");
	SCOPED_POLICY current = policy_of("limit ::1,::2 1pps name old\n"
	                                  "limit any 1pps\n"
	                                  "limit ::3 1pps name moved\n"
	                                  "block ::4 name a\n"
	                                  "block ::4 name b\n"
	                                  "block @list\n");
	write_file("list", "::8\n");
	SCOPED_POLICY next = policy_of("block ::4 name b\n"
	                               "block ::4 name c\n"
	                               "block ::4 name a\n"
	                               "limit ::2,::1 5mbit ecn name new\n"
	                               "limit any per /24,/56 1pps\n"
	                               "limit any 1pps monitor\n"
	                               "limit ::5 1pps name moved\n"
	                               "block @list\n");
	SCOPED_MEMORY uint32_t *lineage = policy_lineage(&current, &next);

	assert_memory_equal(lineage, expected, sizeof(expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(a_rule_replaces_the_one_with_its_identity),
	        cmocka_unit_test(a_monitor_never_replaces_a_rule_that_enforces),
	        cmocka_unit_test(two_additions_to_a_stored_policy_stay_apart),
	        cmocka_unit_test(remove_takes_a_rule_a_match_or_a_name),
	        cmocka_unit_test(removing_a_saved_rule_twice_takes_no_other),
	        cmocka_unit_test(a_list_rule_is_removed_without_its_file),
	        cmocka_unit_test(a_diff_tells_what_became_of_each_rule),
	        cmocka_unit_test(lineage_follows_the_match_and_per),
	};

	return RUN_TESTS(tests);
}
