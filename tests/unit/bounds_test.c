/* Each stated limit: accepted at it, and refused just past it. */
#include "support.h"

static int plan_text(const char *text)
{
	SCOPED_POLICY policy = {0};
	SCOPED_PLAN plan = {0};

	return policy_parse(text, &policy, &failure) ? -1 : plan_build(&policy, &plan, &failure);
}

/* `draft` is at a limit, and `more` takes it past. */
static void check_edge(struct draft *draft, const char *more, const char *cause)
{
	must(plan_text(text_of(draft)));
	fputs(more, draft->out);
	must_refuse(plan_text(text_of(draft)), more, cause);
}

static void write_rules(FILE *out, const char *verb, const char *rest, int count)
{
	for (int i = 0; i < count; i++)
		fprintf(out, "%s 10.%d.%d.%d %s\n", verb, i >> 16, i >> 8 & 255, i & 255, rest);
}

TEST(limit_rules)
{
	DRAFT(draft);

	write_rules(draft.out, "limit", "1pps", MAX_LIMIT_RULES);
	check_edge(&draft, "limit any 1pps", "policy:100001: more than 100000 limit rules");
}

TEST(rules_in_all)
{
	DRAFT(draft);

	write_rules(draft.out, "block", "", WEIR_MAX_RULES);
	check_edge(&draft, "allow any", "more than 101000 rules");
}

TEST(listed_prefixes_count_for_each_rule)
{
	DRAFT(list);
	DRAFT(draft);

	write_rules(list.out, "", "", MAX_LISTED_PREFIXES / 1000);
	write_file("list", text_of(&list));
	write_file("one", "::1");
	for (int i = 0; i < 1000; i++)
		fprintf(draft.out, "block @list name %d\n", i);
	check_edge(&draft, "allow @one", "more than 1000000 listed prefixes");
}

TEST(prefixes_in_one_list)
{
	DRAFT(list);

	write_rules(list.out, "", "", MAX_LISTED_PREFIXES);
	write_file("list", text_of(&list));
	must(plan_text("block @list"));
	fputs("::1", list.out);
	write_file("list", text_of(&list));
	must_refuse(plan_text("block @list"), "list", "list:1000001: more than 1000000 listed");
}

TEST(prefixes_written_in_rules)
{
	DRAFT(draft);

	/* Each range is 40 prefixes. */
	for (int i = 0; i < MAX_WRITTEN_PREFIXES / 40; i++)
		fprintf(draft.out, "block 1:%x::1-1:%x::ff:ffff:ffff\n", i, i);
	check_edge(&draft, "allow ::1", "more than 1000000 prefixes written");
}

TEST(protocol_and_port_matches)
{
	DRAFT(draft);

	for (int i = 0; i < WEIR_MAX_SELECTORS; i++)
		fprintf(draft.out, "block %s any dport %d\n", i % 2 ? "in" : "out", i);
	check_edge(&draft, "allow any dport 1", "more than 64 different protocol and port matches");
}

TEST(groups_in_one_direction)
{
	DRAFT(draft);

	write_rules(draft.out, "block any to", "", WEIR_MAX_GROUPS);
	write_rules(draft.out, "block out any to", "", WEIR_MAX_GROUPS);
	check_edge(&draft, "limit any 1pps", "more than 64 kinds of rule");
}

TEST(port_ranges)
{
	DRAFT(draft);

	fputs("block any dport 0", draft.out);
	for (int i = 1; i < MAX_PORT_RANGES; i++)
		fprintf(draft.out, ",%d", 2 * i);
	check_edge(&draft, ",999", "more than 128 ports");
}

TEST(name_length)
{
	DRAFT(draft);

	fprintf(draft.out, "block any name %0*d", MAX_NAME_BYTES, 0);
	check_edge(&draft, "0", "1 to 128 bytes");
}

TEST(line_length)
{
	DRAFT(draft);

	fprintf(draft.out, "block any\n%-*s", MAX_LINE_BYTES, "#");
	check_edge(&draft, " \n", "policy:2: the line is longer than 16384 bytes");
}

TEST(lines_in_a_file)
{
	DRAFT(draft);

	for (int i = 0; i < MAX_FILE_LINES; i++)
		fputs("#\n", draft.out);
	check_edge(&draft, "#\n", "more than 4000000 lines");
}

TEST(a_rule_that_would_be_saved_too_long_is_refused)
{
	const char *range = "1111:1111:1111:1111:1111:1111:1111:1111-"
	                    "ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe";
	DRAFT(draft);

	fprintf(draft.out, "block %s", range);
	for (int i = 0; plan_text(text_of(&draft)) == 0; i++) {
		SCOPED_POLICY policy = policy_of(text_of(&draft));

		must(plan_text(saved(policy.rules)));
		fprintf(draft.out, ",%x::1-%x::fffe", i + 1, i + 1);
	}
	assert_in_range(draft.size, 200, MAX_LINE_BYTES / 4);
	must_refuse(-1, "ranges", "written in full, the rule is longer than 16384 bytes");
}

TEST(endless_and_binary_files)
{
	must_refuse(plan_text("block @/dev/zero"), "zeros", "/dev/zero:1: this is not a text file");
	must_refuse(plan_text("block @/proc/self/exe"), "program", "not a text file");
	must_refuse(plan_text("block @."), "directory", "Is a directory");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(limit_rules),
	        cmocka_unit_test(rules_in_all),
	        cmocka_unit_test(listed_prefixes_count_for_each_rule),
	        cmocka_unit_test(prefixes_in_one_list),
	        cmocka_unit_test(prefixes_written_in_rules),
	        cmocka_unit_test(protocol_and_port_matches),
	        cmocka_unit_test(groups_in_one_direction),
	        cmocka_unit_test(port_ranges),
	        cmocka_unit_test(name_length),
	        cmocka_unit_test(line_length),
	        cmocka_unit_test(lines_in_a_file),
	        cmocka_unit_test(a_rule_that_would_be_saved_too_long_is_refused),
	        cmocka_unit_test(endless_and_binary_files),
	};

	return RUN_TESTS(tests);
}
