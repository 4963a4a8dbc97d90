/* The forms of @FILE lists. */
#include "support.h"

#define THE_SET "203.0.113.0/26 203.0.113.77 2001:db8:a::/48 "

static int read_list(const char *text, struct policy *policy)
{
	write_file("list", text);
	return policy_parse("block @list", policy, &failure);
}

static void check_list(const char *text, const char *expected)
{
	SCOPED_POLICY policy = {0};
	char prefix[PREFIX_TEXT_SIZE];
	DRAFT(found);

	must(read_list(text, &policy));

	const struct list *list = policy.rules[0].match.who.lists;
	for (uint32_t i = 0; i < list->count; i++)
		fprintf(found.out, "%s ", prefix_format(&list->prefixes[i], prefix));
	assert_string_equal(text_of(&found), expected);
}

TEST(every_form_gives_the_same_set)
{
	static const char *const texts[] = {
	        "2001:DB8:A::/48\n203.0.113.77\n203.0.113.0/26\n203.0.113.77/32",
	        "# feed\n\n203.0.113.0/26# near 10.0.0.1\n ::ffff:203.0.113.77 // "
	        "x\n2001:db8:a::/48",
	        "; feed\n203.0.113.0/26 ; R1\n203.0.113.77 ; via "
	        "10.0.0.1\n2001:db8:a::/48;R3\n;10.0.0.1",
	        "203.000.113.000 - 203.000.113.063 , 000 , a\n203.0.113.77-203.0.113.77\n"
	        "2001:db8:a:: -2001:db8:a:ffff:ffff:ffff:ffff:ffff\n",
	        "create a hash:net family inet maxelem 9\nadd a 203.0.113.0/26 timeout 30\n"
	        "add a 203.0.113.77 comment \"hit 10.0.0.1; nomatch\"\n"
	        "create b hash:net family inet6\nadd b 2001:db8:a::/48\n",
	        "{\"type\":\"metadata\",\"n\":3}\n{\"cidr\":\"203.0.113.0\\/"
	        "26\",\"by\":\"\\\"x\\\"\"}\n"
	        "{ \"tags\": [\"}\", {}], \"ip\": \"203.0.113.77\" "
	        "}\n{\"cidr\":\"2001:db8:a::/48\"}",
	        "\ufeffsep=;\r\nSeen up to 01.12.2026;;\r\n;;\r\nIP address;Why;When\r\n"
	        "203.0.113.0/26;scan;01.12.2026 10:30:00\r\n\" 203.0.113.77 \";\"a \"\"b\"\"; "
	        "c\";\r\n"
	        "2001:db8:a::/48;;\r\n;;\r\n",
	        ",ip,reports\n,\"203.0.113.0 - "
	        "203.0.113.63\",3\n,203.0.113.77,24\n,2001:db8:a::/48,1",
	        "203.0.113.0/255.255.255.192\t9\n203.0.113.77\u00a0http://203.0.113.77/x\n"
	        "2001:db8:a::/48|spam",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		check_list(texts[i], THE_SET);
}

TEST(nested_prefixes_stay_as_written)
{
	check_list("10.1.0.0/16\n10.0.0.0/16\n10.0.0.0/8\n", "10.0.0.0/8 10.0.0.0/16 10.1.0.0/16 ");
}

TEST(a_list_of_comments_is_empty)
{
	check_list("", "");
	check_list("# nothing today\n", "");
}

TEST(no_line_is_half_understood)
{
	static const struct example examples[] = {
	        {"10.0.0.0/8\n10.1.0.0/162001:db8::/32", "list:2: "},
	        {"10.0.0.128/2", "host bits"},
	        {"\n<html><body>10.0.0.1</body>", "list:2: this is a web page"},
	        {"Too Many Requests\n", "list:1: there is text here but no address"},
	        {"bad.example.com\n10.0.0.1", "list:1: \"bad.example.com\" is not an address"},
	        {"10.0.0.1\nTotal,1", "list:2: \"Total\" is not an address"},
	        {"deny 10.0.0.1;\n10.0.0.2", "list:1: the line does not start with its address"},
	        {"7,10.0.0.1", "does not start with its address"},
	        {"!10.0.0.1", "not an address"},
	        {"10.0.0.1,10.0.0.9", "second address"},
	        {"10.0.0.1 ; 10.0.0.9", "second address"},
	        {"10.0.0.1;name;10.0.0.9", "second address"},
	        {"10.0.0.1 to 10.0.0.9", "second address"},
	        {"10.0.0.1 \u201310.0.0.9", "second address"},
	        {"\"10.0.0.1\"-\"10.0.0.9\"", "second address"},
	        {"\"2001:db8::1\",\"2001:db8::9\"", "second address"},
	        {"10.0.0.0 255.255.255.0", "second address"},
	        {"10.0.0.1 - 9", "not an address range"},
	        {"10.0.0.0,24", "\"24\" may change"},
	        {"2001:db8::\t32", "\"32\" may change"},
	        {"10.0.0.0|1024", "\"1024\" may change"},
	        {"10.0.0.0 /24", "may change"},
	        {"10.0.0.1,tcp:80", "\"tcp:80\" may change"},
	        {"10.0.0.1 - 10.0.0.9 , 200 , permitted", "\"200\" may change"},
	        {"10.0.0.1,\"two\n10.0.0.2 lines\"", "list:1: a quote is left open"},
	        {"add a 10.0.0.0/24 nomatch", "\"nomatch\" may change"},
	        {"add a 10.0.0.1,80", "not a plain address"},
	        {"create a hash:ip netmask 24", "without a netmask"},
	        {"create a hash:ip,port", "not one of plain addresses"},
	        {"add a 10.0.0.1\ndel a 10.0.0.1", "list:2: "},
	        {"{\"cidr\":\"10.0.0.0/8\"}\n{\"cidr\":\"10.1.",
	         "list:2: the JSON record is broken"},
	        {"{\"cidr\":\"10.0.0.0/8\",\"n\":1", "cut short"},
	        {"{\"cidr\":\"10.0.0.1\"}{\"cidr\":\"10.0.0.2\"}", "broken"},
	        {"{\"ip\":\"10.0.0.1\",\"last\":\"10.0.0.9\"}", "under \"last\""},
	        {"{\"network\":\"10.0.0.0\",\"prefix\":8}", "\"prefix\" may change"},
	        {"{\"error\":\"slow down\"}", "has no address"},
	        {"[\"10.0.0.1\"]", "an array"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		SCOPED_POLICY policy = {0};

		must_refuse(read_list(examples[i].input, &policy), examples[i].input,
		            examples[i].expected);
	}
}

TEST(lists_of_any_size_come_out_sorted)
{
	for (uint32_t size = 1; size < 3000; size += size / 8 + 1) {
		SCOPED_POLICY policy = {0};
		DRAFT(draft);

		/* 7919 is prime, so this is each number below `size` once. */
		for (uint32_t i = 0; i < size; i++)
			fprintf(draft.out, "2001:db8::%x\n", i * 7919 % size);
		must(read_list(text_of(&draft), &policy));

		const struct list *list = policy.rules[0].match.who.lists;
		assert_int_equal(list->count, size);
		for (uint32_t i = 0; i < size; i++)
			assert_int_equal(list->prefixes[i].address[14] << 8 |
			                         list->prefixes[i].address[15],
			                 i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(every_form_gives_the_same_set),
	        cmocka_unit_test(nested_prefixes_stay_as_written),
	        cmocka_unit_test(a_list_of_comments_is_empty),
	        cmocka_unit_test(no_line_is_half_understood),
	        cmocka_unit_test(lists_of_any_size_come_out_sorted),
	};

	return RUN_TESTS(tests);
}
