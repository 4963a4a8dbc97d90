/* Single rules: what they mean in full, and why they are refused. */
#include "support.h"

static void check_meanings(const struct example *examples, size_t count)
{
	SCOPED_ARENA arena = {0};
	struct rule rule;

	for (size_t i = 0; i < count; i++) {
		must(rule_parse_line(examples[i].input, &arena, &rule, &failure));
		assert_string_equal(saved(&rule), examples[i].expected);
	}
}

TEST(matches_are_written_in_full)
{
	static const struct example examples[] = {
	        {"block any", "block in from any"},
	        {"block to any", "block out to any"},
	        {"block out any", "block out from any"},
	        {"BLOCK In To 192.0.2.0/24 TCP", "block in to 192.0.2.0/24 tcp"},
	        {"block ::/0,0.0.0.0/0", "block in from any"},
	        {"block 0.0.0.0/0", "block in from 0.0.0.0/0"},
	        {"block 2001:DB8::/32,192.0.2.9,192.0.2.1/32,192.0.2.9",
	         "block in from 192.0.2.1,192.0.2.9,2001:db8::/32"},
	        {"block 192.0.2.3-192.0.2.8", "block in from 192.0.2.3,192.0.2.4/30,192.0.2.8"},
	        {"block 0.0.0.0-255.255.255.255", "block in from 0.0.0.0/0"},
	        {"block 2001:db8::-2001:db8::2", "block in from 2001:db8::/127,2001:db8::2"},
	        {"block 010.000.002.010", "block in from 10.0.2.10"},
	        {"block 192.0.2.0/255.255.255.128", "block in from 192.0.2.0/25"},
	        {"block ::ffff:192.0.2.7", "block in from 192.0.2.7"},
	        {"block ::ffff:192.0.2.0/120", "block in from 192.0.2.0/24"},
	        {"block ::ffff:0:0/96", "block in from ::ffff:0.0.0.0/96"},
	        {"allow any to 192.0.2.0/24", "allow in from any to 192.0.2.0/24"},
	        {"allow to any from 2001:db8::1", "allow out to any from 2001:db8::1"},
	        {"allow from 192.0.2.1 to any", "allow in from 192.0.2.1"},
	        {"block any syn", "block in from any tcp syn"},
	        {"block any proto 17", "block in from any udp"},
	        {"block any proto 0", "block in from any proto 0"},
	        {"block any dport 53", "block in from any dport 53"},
	        {"block any dport 9,1-3,4,2 sport 65535 proto 132",
	         "block in from any proto 132 sport 65535 dport 1-4,9"},
	        {"block any icmp name 'a \"b\"' # why",
	         "block in from any icmp name \"a \\\"b\\\"\""},
	        {"block any name a#b", "block in from any name \"a#b\""},
	        {"block any name \"\\x1b[2J\\x0a\\xff\\xc2\\x9b\"",
	         "block in from any name \"\\x1b[2J\\x0a\\xff\\xc2\\x9b\""},
	        {"block any name Zo\u00eb", "block in from any name Zo\u00eb"},
	};

	check_meanings(examples, ARRAY_SIZE(examples));
}

#define LIMIT(input, expected)                                                                     \
	{                                                                                          \
		"limit any " input, "limit in from any " expected                                  \
	}

TEST(rates_get_their_default_burst)
{
	static const struct example examples[] = {
	        LIMIT("2pps burst 10", "2pps burst 10 drop"),
	        LIMIT("2pps", "2pps burst 5 drop"),
	        LIMIT("150pps", "150pps burst 38 drop"),
	        LIMIT("50KPPS", "50kpps burst 12500 drop"),
	        LIMIT("1.5kpps", "1500pps burst 375 drop"),
	        LIMIT("1000mpps", "1000mpps burst 250000000 drop"),
	        LIMIT("0.5pps", "1/2s burst 5 drop"),
	        LIMIT("10/second burst 7 packets", "10pps burst 7 drop"),
	        LIMIT("10/minute", "10/min burst 5 drop"),
	        LIMIT("5/h", "5/hour burst 5 drop"),
	        LIMIT("3/24h", "3/day burst 5 drop"),
	        LIMIT("1/366d", "1/366d burst 5 drop"),
	        LIMIT("6/3s stepped", "6/3s burst 6 stepped drop"),
	        LIMIT("6/3s stepped burst 2", "6/3s burst 2 stepped drop"),
	        LIMIT("10/100ms stepped", "10/100ms burst 25 stepped drop"),
	        LIMIT("10Mbit", "10mbit burst 312500b drop"),
	        LIMIT("8bit", "8bit burst 7570b drop"),
	        LIMIT("1mbit stepped", "1mbit burst 125000b stepped drop"),
	        LIMIT("1500mbit burst 1.5m", "1.5gbit burst 1536kb drop"),
	        LIMIT("400gbit burst 32kbit", "400gbit burst 4kb drop"),
	        LIMIT("1mibit burst 64KB", "128kbytes/s burst 64kb drop"),
	        LIMIT("1mbytes/second", "1mbytes/s burst 256kb drop"),
	        LIMIT("10gbytes/day burst 1gb", "10gbytes/day burst 1gb drop"),
	        LIMIT("1mbit 9pps total 2mbit 20pps", "9pps burst 5 1mbit burst 31250b total 20pps "
	                                              "burst 5 2mbit burst 62500b drop"),
	};

	check_meanings(examples, ARRAY_SIZE(examples));
}

TEST(actions_and_per_are_written_in_full)
{
	static const struct example examples[] = {
	        LIMIT("1pps mark 16", "1pps burst 5 mark 0x10"),
	        LIMIT("1pps mark 010/0xFF", "1pps burst 5 mark 0xa/0xff"),
	        LIMIT("1pps mark 0/3", "1pps burst 5 mark 0/0x3"),
	        LIMIT("1pps dscp 46", "1pps burst 5 dscp ef"),
	        LIMIT("1pps dscp AF41", "1pps burst 5 dscp af41"),
	        LIMIT("1pps dscp 63", "1pps burst 5 dscp 63"),
	        LIMIT("1pps ecn", "1pps burst 5 ecn"),
	        LIMIT("1pps ban 600s", "1pps burst 5 ban 10min"),
	        LIMIT("1pps total 1gbit delay", "1pps total 1gbit delay 50ms"),
	        LIMIT("1pps burst 0 delay 2.5ms", "1pps delay 2.5ms"),
	        LIMIT("1pps burst 3 delay 10s", "1pps burst 3 delay 10s"),
	        LIMIT("name n monitor 1pps per /24,/56", "per /24,/56 1pps burst 5 monitor name n"),
	        LIMIT("to 192.0.2.1 per /24 1pps", "to 192.0.2.1 per /24 1pps burst 5 drop"),
	        {"limit ::/0 per /48 1pps", "limit in from ::/0 per /48 1pps burst 5 drop"},
	};

	check_meanings(examples, ARRAY_SIZE(examples));
}

static void check_refusals(const struct example *examples, size_t count)
{
	SCOPED_ARENA arena = {0};
	struct rule rule;

	for (size_t i = 0; i < count; i++)
		must_refuse(rule_parse_line(examples[i].input, &arena, &rule, &failure),
		            examples[i].input, examples[i].expected);
}

TEST(bad_matches_are_refused_with_their_cause)
{
	static const struct example examples[] = {
	        {"", "limit, allow or block"},
	        {"weir limit eth0 any 1pps", "cannot start with \"weir\""},
	        {"block", "whose traffic"},
	        {"limit 10pps", "whose traffic"},
	        {"limit tcp dport 22 10/min", "whose traffic"},
	        {"block example.com", "\"example.com\" is not an address"},
	        {"block drop.txt", "@FILE for a list"},
	        {"block /etc/bad-hosts", "@FILE for a list"},
	        {"limit all 1pps", "write any"},
	        {"block 192.0.2.1 192.0.2.2", "join addresses with commas"},
	        {"limit 192.0.2.1 198.51.100.0/24 1pps", "join addresses with commas"},
	        {"block 192.0.2", "not an address"},
	        {"block 192.0.2.256", "not an address"},
	        {"block 192.0.2.0/33", "/0 to /32"},
	        {"block 192.0.2.0/", "prefix length"},
	        {"block 192.0.2.0/255.0.255.0", "prefix length"},
	        {"block 0.0.0.0/0.0.0.0", "prefix length"},
	        {"block 192.0.2.7/24", "192.0.2.0/24 for the network or 192.0.2.7 for the host"},
	        {"block 192.0.2.9-192.0.2.1", "backwards"},
	        {"block 192.0.2.1-9", "both ends"},
	        {"block 192.0.2.1-2001:db8::1", "mixes"},
	        {"block 192.0.2.1, 192.0.2.2", "no spaces"},
	        {"block any,192.0.2.1", "alone"},
	        {"block @", "needs a file"},
	        {"block @missing.txt", "missing.txt: No such file"},
	        {"block 192.0.2.1 to 2001:db8::1", "same family"},
	        {"block any from 192.0.2.1", "second source"},
	        {"block any to 192.0.2.1,192.0.2.2", "one address or prefix"},
	        {"block any out", "before the address"},
	        {"block any tcp udp", "second protocol"},
	        {"block any udp syn", "flag of tcp"},
	        {"block any icmp dport 1", "no ports"},
	        {"block any proto 256", "0 to 255"},
	        {"block any dport", "dport needs"},
	        {"block any dport 65536", "list of ports"},
	        {"block any dport 9-1", "list of ports"},
	        {"block any dport 1,", "list of ports"},
	        {"block any dport 1 dport 2", "second list"},
	        {"block any 10pps", "block takes only"},
	        {"block any name \"\"", "1 to 128 bytes"},
	        {"block any name \"a", "left open"},
	        {"block any name \"\\x00\"", "unknown escape"},
	};

	check_refusals(examples, ARRAY_SIZE(examples));
}

TEST(bad_limits_are_refused_with_their_cause)
{
	static const struct example examples[] = {
	        {"limit any", "needs a rate"},
	        {"limit any 100", "no unit"},
	        {"limit any 10mbps", "10mbit for megabits or 10mbytes/s for megabytes"},
	        {"limit any 5KB/s", "5kbit for kilobits or 5kbytes/s for kilobytes"},
	        {"limit any 1,5mbit", "not a rate"},
	        {"limit any 1mbytes", "not a rate"},
	        {"limit any -1pps", "unexpected \"-1pps\""},
	        {"limit any 0pps", "zero"},
	        {"limit any 7bit", "too slow"},
	        {"limit any 1001mpps", "too fast"},
	        {"limit any 1.001tbit", "too fast"},
	        {"limit any 18446744073709551617pps", "too large"},
	        {"limit any 0.000000001pps", "too fine"},
	        {"limit any 1/367d", "out of range"},
	        {"limit any 1/0s", "out of range"},
	        {"limit any 6/3", "unit of time"},
	        {"limit any 1pps 2pps", "second packet rate"},
	        {"limit any 1pps burst 0", "burst of zero"},
	        {"limit any 1pps burst 1kb", "whole number of packets"},
	        {"limit any 1pps burst 1000000001", "too large a burst"},
	        {"limit any 1pps burst 18446744073709551615", "too large a burst"},
	        {"limit any 1mbit burst 1000", "unit of size"},
	        {"limit any 1mbit burst 16385gb", "too large a burst"},
	        {"limit any 1pps drop burst 3", "straight after its rate"},
	        {"limit any 0.5pps stepped", "whole packets"},
	        {"limit any 1pps stepped delay", "constant rate"},
	        {"limit any 1pps total", "total needs a rate"},
	        {"limit any total 1pps ban 1s", "never bans"},
	        {"limit any 1pps ban", "ban needs a time"},
	        {"limit any 1pps ban 10", "unit of time"},
	        {"limit any 1pps ban 10m", "unit of time"},
	        {"limit any 1pps delay 11s", "the most is 10s"},
	        {"limit any 1pps drop monitor", "second action"},
	        {"limit any 1pps mark 4294967296", "not a mark"},
	        {"limit any 1pps mark 0x10/0x0f", "leaves out"},
	        {"limit any 1pps dscp 64", "not a DSCP"},
	        {"limit any per /24 1pps", "a length for each"},
	        {"limit any per /33,/64 1pps", "too long for IPv4"},
	        {"limit any per 24,56 1pps", "prefix lengths"},
	        {"limit any per /1,/2,/3 1pps", "prefix lengths"},
	};

	check_refusals(examples, ARRAY_SIZE(examples));
}

TEST(command_line_words_are_taken_as_they_are)
{
	char *words[] = {"192.0.2.1,@my \"list\",,1.txt", "name", "# it's\tmine"};
	SCOPED_ARENA arena = {0};
	char text[RULE_TEXT_SIZE];
	struct rule rule;

	write_file("my \"list\",1.txt", "192.0.2.7\n192.0.2.8\n");
	must(rule_parse_words(WEIR_BLOCK, words, ARRAY_SIZE(words), &arena, &rule, &failure));
	assert_string_equal(rule.name, words[2]);
	assert_non_null(strstr(rule_format(&rule, RULE_SHOWN, text),
	                       "/my \\\"list\\\",,1.txt\" (2 prefixes) name \"# it's\\x09mine\""));
}

TEST(identity_leaves_out_rates_and_actions)
{
	SCOPED_POLICY policy = policy_of("limit any udp 1pps ecn\nlimit any udp 1pps monitor");
	char text[RULE_TEXT_SIZE];

	assert_string_equal(rule_format(&policy.rules[0], RULE_IDENTITY, text),
	                    "limit in from any udp");
	assert_string_equal(rule_format(&policy.rules[1], RULE_IDENTITY, text),
	                    "limit in from any udp monitor");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(matches_are_written_in_full),
	        cmocka_unit_test(rates_get_their_default_burst),
	        cmocka_unit_test(actions_and_per_are_written_in_full),
	        cmocka_unit_test(bad_matches_are_refused_with_their_cause),
	        cmocka_unit_test(bad_limits_are_refused_with_their_cause),
	        cmocka_unit_test(command_line_words_are_taken_as_they_are),
	        cmocka_unit_test(identity_leaves_out_rates_and_actions),
	};

	return RUN_TESTS(tests);
}
