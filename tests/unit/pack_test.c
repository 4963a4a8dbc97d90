/* The stored form of a policy. */
#include "policy/pack.h"
#include "support.h"

#define ZEROS_12 "\0\0\0\0\0\0\0\0\0\0\0\0"

/* As a little-endian host stores it. Attached policies hold such bytes: never change them. */
/* clang-format off */
static const char version_1[] =
        "weirpol\0" "\1\0\0\0" "\2\0\0\0" "\0\x10\0\0" "\2\0\0\0"
        /* The first rule's head: argument, counts and protocol, then the rest. */
        "\x10\0\0\0\xf0\0\0\0" "\1\0\0\0\6\0\1\2" "\2\x0f\x18\xff\1\x09\1\2"
        "\0\xc0\0\2\1" ZEROS_12 "\x20"                          /* 192.0.2.1 */
        "\0\x0a\0\0\0" ZEROS_12 "\x08"                          /* 10.0.0.0/8 */
        "\7\0\7\0" "\x16\0\x16\0" "\x50\0\xbb\1"                /* ports */
        "\6\0\0\0\0\0\0\0" "\0\x5e\xd0\xb2\0\0\0\0" "\x0a\0\0\0\0\0\0\0" /* 6/3s */
        "\x40\x42\x0f\0\0\0\0\0" "\0\xca\x9a\x3b\0\0\0\0" "\0\0\1\0\0\0\0\0" /* 1mbit */
        "ab"
        /* The second rule's head, and its list. */
        "\0\0\0\0\0\0\0\0" "\0\0\1\0\0\1\0\0" "\1\0\xff\xff\0\0\0\0"
        "\2\0\0\0\1\0\0\0" "/l"
        "\1\x20\1\x0d\xb8" ZEROS_12 "\x20"; /* 2001:db8::/32 */
/* clang-format on */

#define VERSION_1_SIZE (sizeof(version_1) - 1)

TEST(version_1_is_read_and_written_as_it_always_was)
{
	const struct prefix listed = prefix_of("2001:db8::/32");
	uint64_t again[64] = {0};
	SCOPED_POLICY policy = {0};

	must(policy_unpack(version_1, VERSION_1_SIZE, &policy, &failure));

	SCOPED_MEMORY char *text = saved_policy(&policy);
	assert_string_equal(text, "attach mode tc sources 4096\n"
	                          "limit out to 10.0.0.0/8 from 192.0.2.1 tcp syn sport 7 dport "
	                          "22,80-443 per /24 6/3s burst 10 stepped total 1mbit burst 64kb "
	                          "mark 0x10/0xf0 name ab\n"
	                          "block in from @/l\n");
	assert_memory_equal(policy.rules[1].match.who.lists[0].prefixes, &listed, sizeof(listed));
	assert_int_equal(policy_packed_size(&policy), VERSION_1_SIZE);
	policy_pack(&policy, again);
	assert_memory_equal(again, version_1, VERSION_1_SIZE);
}

static void check_refused(const void *bytes, size_t size, const char *cause)
{
	struct policy policy = {0};

	assert_int_equal(policy_unpack(bytes, size, &policy, &failure), -1);
	assert_int_equal(failure.status, STATUS_REFUSED);
	assert_non_null(strstr(failure.text, cause));
	assert_null(policy.rules);
}

TEST(every_truncation_is_refused)
{
	for (size_t size = 0; size < VERSION_1_SIZE; size++)
		check_refused(version_1, size, "damaged");
}

static void check_altered(size_t offset, char byte, const char *cause)
{
	char bytes[sizeof(version_1)];

	memcpy(bytes, version_1, sizeof(bytes));
	bytes[offset] = byte;
	check_refused(bytes, VERSION_1_SIZE, cause);
}

TEST(what_this_weir_does_not_know_is_refused)
{
	check_altered(0, 'W', "damaged");
	check_altered(8, 2, "newer weir");
	check_altered(23, 0x7f, "damaged"); /* the number of rules */
	check_altered(40, 3, "damaged");    /* a verb */
	check_altered(41, 0x1f, "damaged"); /* a flag */
	check_altered(44, 7, "damaged");    /* an action */
	check_altered(65, 33, "damaged");   /* a prefix length */
	check_altered(96, 0, "damaged");    /* a rate of zero */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(version_1_is_read_and_written_as_it_always_was),
	        cmocka_unit_test(every_truncation_is_refused),
	        cmocka_unit_test(what_this_weir_does_not_know_is_refused),
	};

	return RUN_TESTS(tests);
}
