/* Policy files: settings, paths, encodings and where errors point. */
#include <sys/stat.h>

#include "support.h"

#define TWO_RULES                                                                                  \
	"attach mode auto sources 262144\n"                                                        \
	"block in from 192.0.2.1\n"                                                                \
	"allow in from 192.0.2.2 name a\n"

static void check_two_rules(const void *bytes, size_t size)
{
	SCOPED_POLICY policy = {0};

	write_bytes("weir.conf", bytes, size);
	must(policy_read("weir.conf", &policy, NULL, &failure));

	SCOPED_MEMORY char *text = saved_policy(&policy);
	assert_string_equal(text, TWO_RULES);
	assert_int_equal(policy.rules[1].line, 3);
}

TEST(every_editor_gives_the_same_policy)
{
	static const char *const texts[] = {
	        "block 192.0.2.1\n# it's a comment\nallow 192.0.2.2 name a",
	        "\ufeffblock 192.0.2.1\r\n\r\nallow 192.0.2.2 name a\r\n",
	        "block 192.0.2.1\r# old Mac\rallow 192.0.2.2 name a\r",
	        "\tblock\u00a0192.0.2.1 \n# caf\xe9\n\ufeffallow\t192.0.2.2 name a\u200b\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		check_two_rules(texts[i], strlen(texts[i]));
}

TEST(utf16_is_read_in_either_byte_order)
{
	static const uint16_t text[] =
	        u"\ufeffblock 192.0.2.1\r\n# \U0001f30a\r\nallow 192.0.2.2 name a\r\n";
	const size_t size = sizeof(text) - sizeof(*text);
	uint16_t swapped[ARRAY_SIZE(text)];
	SCOPED_POLICY policy = {0};

	check_two_rules(text, size);
	swab(text, swapped, sizeof(text));
	check_two_rules(swapped, size);

	write_bytes("cut.conf", text, size - 1);
	must_refuse(policy_read("cut.conf", &policy, NULL, &failure), "cut", "broken UTF-16");
	write_bytes("bare.conf", text + 1, size);
	must_refuse(policy_read("bare.conf", &policy, NULL, &failure), "no mark", "UTF-8");
}

TEST(line_endings_count_once_across_read_buffers)
{
	SCOPED_POLICY policy = {0};
	DRAFT(draft);

	for (int i = 0; i < 50000; i++)
		fputs("#\r\n", draft.out);
	fputs("oops", draft.out);
	must_refuse(policy_parse(text_of(&draft), &policy, &failure), "oops", "policy:50001: ");
}

TEST(errors_give_the_line_and_leave_no_policy)
{
	static const struct example examples[] = {
	        {"block any\n\nlimit any 10mbps", "policy:3: \"10mbps\" is ambiguous"},
	        {"attach\nattach mode tc", "policy:2: line 1 is an attach line too"},
	        {"attach mode fast", "not a mode"},
	        {"attach mode tc mode xdp", "once each"},
	        {"attach sources 15", "from 16 to 16777216"},
	        {"attach sources 16777217", "from 16 to 16777216"},
	        {"limit any 1pps\nblock any\nlimit any per /24,/56 1mbit",
	         "policy:3: line 1 has the same verb and match: make the two one rule"},
	        {"block ::1,::2\nblock ::2,::1", "policy:2: line 1 has the same verb and match"},
	        {"block any name a\nallow ::1 name a", "policy:2: line 1 has the same name"},
	        {"#\nblock @bad.txt", "bad.txt:2: \"192.0.2\" is not an address"},
	};

	write_file("bad.txt", "192.0.2.1\n192.0.2\n");
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		struct policy policy = {0};

		must_refuse(policy_parse(examples[i].input, &policy, &failure), examples[i].input,
		            examples[i].expected);
		assert_null(policy.rules);
	}
}

TEST(settings_that_are_not_given_stay)
{
	char *words[] = {"mode", "xdp"};
	struct settings current = {MODE_TC, 64};
	struct settings_given given;
	SCOPED_POLICY policy = {0};

	write_file("weir.conf", "attach sources 4096\n");
	assert_non_null(freopen("weir.conf", "r", stdin));
	must(policy_read("-", &policy, &given, &failure));
	settings_inherit(&policy.settings, given, &current);
	assert_int_equal(policy.settings.mode, MODE_TC);
	assert_int_equal(policy.settings.sources, 4096);

	must(settings_parse(words, ARRAY_SIZE(words), &current, &failure));
	assert_int_equal(current.mode, MODE_XDP);
	assert_int_equal(current.sources, 64);
}

static void check_path(const struct rule *rule, const char *expected)
{
	SCOPED_MEMORY char *directory = getcwd(NULL, 0);
	const char *path = rule->match.who.lists[0].path;

	assert_memory_equal(path, directory, strlen(directory));
	assert_string_equal(path + strlen(directory), expected);
}

TEST(lists_are_found_beside_the_policy_file)
{
	SCOPED_POLICY policy = {0};

	assert_int_equal(mkdir("real", 0700) | mkdir("real/etc", 0700), 0);
	assert_int_equal(symlink("real/etc", "etc"), 0);
	write_file("etc/near.txt", "192.0.2.1\n");
	write_file("real/above.txt", "");
	write_file("etc/weir.conf", "block @.//near.txt\nallow @near.txt\nblock @../above.txt\n");
	must(policy_read("etc/weir.conf", &policy, NULL, &failure));

	check_path(&policy.rules[0], "/etc/near.txt");
	check_path(&policy.rules[2], "/real/above.txt");
	assert_ptr_equal(policy.rules[0].match.who.lists[0].prefixes,
	                 policy.rules[1].match.who.lists[0].prefixes);
	assert_ptr_equal(policy_empty_list(&policy), policy.rules[2].match.who.lists);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(every_editor_gives_the_same_policy),
	        cmocka_unit_test(utf16_is_read_in_either_byte_order),
	        cmocka_unit_test(line_endings_count_once_across_read_buffers),
	        cmocka_unit_test(errors_give_the_line_and_leave_no_policy),
	        cmocka_unit_test(settings_that_are_not_given_stay),
	        cmocka_unit_test(lists_are_found_beside_the_policy_file),
	};

	return RUN_TESTS(tests);
}
