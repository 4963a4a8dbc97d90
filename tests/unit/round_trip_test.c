/* Saving a random rule, or storing it, and reading it back changes nothing. */
#include "policy/address.h"
#include "policy/pack.h"
#include "support.h"

#define ROUNDS 6000

/* Spread over all magnitudes below 2^bits. */
static unsigned long long random_size(unsigned int bits)
{
	return 1 + random_below(1ULL << random_below(bits));
}

static struct prefix random_address(uint8_t family)
{
	const uint128 bits = from_halves(random_below(UINT64_MAX) << 2, random_below(UINT64_MAX));

	return prefix_at(family, bits & ~host_mask(family_bits(family)), family_bits(family));
}

static void write_prefix(FILE *out)
{
	const struct prefix address = random_address(random_below(WEIR_FAMILIES));
	const struct prefix prefix = prefix_resize(&address, random_below(address.length + 1));
	char text[PREFIX_TEXT_SIZE];

	fputs(prefix_format(&prefix, text), out);
}

static void random_text(char text[64])
{
	static const char *const pieces[] = {"a",        " ",         "#",      "\"",     "'",
	                                     "\\",       ",",         "@",      "\n",     "\r",
	                                     "\t",       "\x7f",      "\\x41",  "\xff",   "\x1b[0m",
	                                     "\xc2\x9b", "\u00a0",    "\u200f", "\u00e9", "\ufeff",
	                                     "\xe2\x82", "\U0001f30a"};

	for (uint64_t count = 1 + random_below(8); count; count--)
		text = stpcpy(text, ONE_OF(pieces));
}

static void write_list(FILE *out)
{
	char path[64] = "";

	random_text(path);
	write_file(path, "192.0.2.0/24\n2001:db8::/32\n");
	fputc('@', out);
	for (const char *at = path; *at; at++)
		fprintf(out, *at == ',' ? ",," : "\"\\x%02x\"", (uint8_t)*at);
}

static void write_match(FILE *out)
{
	static const char *const starts[] = {"", "in", "out", "in from"};
	static const char *const protocols[] = {"", "", "tcp", "udp", "icmp", "syn", "proto 132"};

	fprintf(out, " %s ", ONE_OF(starts));
	for (uint64_t count = 1 + random_below(3); count; count--) {
		if (random_below(8))
			write_prefix(out);
		else
			write_list(out);
		fputs(count > 1 ? "," : " ", out);
	}
	if (!random_below(4)) {
		fputs("to ", out);
		write_prefix(out);
	}
	fprintf(out, " %s", ONE_OF(protocols));
	if (!random_below(3))
		fprintf(out, " sport %llu dport %llu,9-%llu", random_size(15), random_size(15),
		        9 + random_size(15));
}

static void write_rate(FILE *out, enum weir_unit unit)
{
	static const char *const units[WEIR_UNITS][8] = {
	        {"pps", "kpps", ".25pps", "/min", "/day", "/7s", "/1.5ms", "/36h"},
	        {"bit", "kbit", ".001mbit", ".7gbit", "kibit", "kbytes/s", ".3mbytes/h", "mbit/9s"},
	};
	static const char *const sizes[] = {"b", ".5k", "mb", "kbit"};

	fprintf(out, " %llu%s", random_size(24), ONE_OF(units[unit]));
	if (random_below(2))
		fprintf(out, " burst %llu%s", random_size(24), unit ? ONE_OF(sizes) : "");
	if (!random_below(6))
		fputs(" stepped", out);
}

static void write_limit(FILE *out)
{
	static const char *const actions[] = {"",       "drop",          "ecn",     "monitor",
	                                      "mark 9", "mark 8/12",     "dscp le", "dscp 7",
	                                      "delay",  "delay 1.001ms", "ban 90s", "ban 1.5d"};

	if (!random_below(3))
		fprintf(out, random_below(2) ? " per /%llu" : " per /%llu,/56", random_size(6));
	for (int i = 0; i < 2 * WEIR_UNITS; i++) {
		if (random_below(2))
			continue;
		fputs(i < WEIR_UNITS ? "" : " total", out);
		write_rate(out, i % WEIR_UNITS);
	}
	fprintf(out, " %s", ONE_OF(actions));
}

static void write_rule(FILE *out)
{
	static const char *const verbs[] = {"limit", "limit", "limit", "allow", "block"};
	const char *verb = ONE_OF(verbs);
	char name[64] = "";

	fputs(verb, out);
	write_match(out);
	if (*verb == 'l')
		write_limit(out);
	random_text(name);
	fputs(random_below(2) ? " name " : " #", out);
	for (const char *at = name; *at; at++)
		fprintf(out, "\"\\x%02x\"", (uint8_t)*at);
}

static void check_saving(const struct policy *policy)
{
	SCOPED_POLICY again = policy_of(saved(policy->rules));

	if (again.count != 1 || !rule_equal(policy->rules, again.rules))
		fail_msg("changed by saving: %s", saved(policy->rules));
	assert_null(strpbrk(saved(policy->rules), "\t\x1b\x7f\x9b\xff"));
}

static void check_storing(const struct policy *policy)
{
	const size_t size = policy_packed_size(policy);
	SCOPED_MEMORY void *packed = calloc(1, size);
	SCOPED_POLICY again = {0};

	policy_pack(policy, packed);
	must(policy_unpack(packed, size, &again, &failure));
	if (again.count != 1 || !rule_equal(policy->rules, again.rules))
		fail_msg("changed by storing: %s", saved(policy->rules));
}

TEST(rules_survive_saving_and_storing)
{
	int accepted = 0;

	for (int round = 0; round < ROUNDS; round++) {
		SCOPED_POLICY policy = {0};
		DRAFT(draft);

		write_rule(draft.out);
		if (policy_parse(text_of(&draft), &policy, &failure))
			continue;
		check_saving(&policy);
		check_storing(&policy);
		accepted++;
	}
	assert_in_range(accepted, ROUNDS / 2, ROUNDS);
}

TEST(a_range_becomes_prefixes_that_tile_it)
{
	for (int round = 0; round < ROUNDS; round++) {
		const uint8_t family = random_below(WEIR_FAMILIES);
		struct prefix ends[] = {random_address(family), random_address(family)};
		const bool swap = prefix_compare(&ends[0], &ends[1]) > 0;
		struct prefix prefixes[MAX_RANGE_PREFIXES];
		char texts[2][PREFIX_TEXT_SIZE];
		DRAFT(draft);

		fprintf(draft.out, "%s-%s", prefix_format(&ends[swap], texts[0]),
		        prefix_format(&ends[!swap], texts[1]));

		const int count = range_parse(text_of(&draft), prefixes, &failure);
		uint128 next = prefix_first(&ends[swap]);
		for (int i = 0; i < count; next = prefix_last(&prefixes[i++]) + 1)
			assert_true(prefix_first(&prefixes[i]) == next &&
			            !(next & host_mask(prefixes[i].length)));
		assert_true(next == prefix_last(&ends[!swap]) + 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(rules_survive_saving_and_storing),
	        cmocka_unit_test(a_range_becomes_prefixes_that_tile_it),
	};

	return RUN_TESTS(tests);
}
