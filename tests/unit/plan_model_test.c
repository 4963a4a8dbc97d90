/* plan_build() against a naive reading of precedence, over random policies. */
#include "policy/address.h"
#include "support.h"

#define ROUNDS 1500
#define MOST_RULES 14
#define DEPTH 5 /* bits in which addresses differ */

/* Rules belong together if they have the same kind, as none is another's default. */
static const struct kind {
	const char *before_who;
	const char *after_who;
	uint8_t per[WEIR_FAMILIES]; /* 0 for the default */
} kinds[] = {
        {"limit", "", {0}},
        {"limit", "", {0}}, /* twice, to crowd it */
        {"limit", "per /30,/63", {30, 63}},
        {"limit", "monitor", {0}},
        {"limit", "udp", {0}},
        {"limit in to", "", {0}},
        {"limit out", "", {0}},
        {"block", "", {0}},
        {"allow", "", {0}},
};

struct trial {
	struct policy policy;
	const struct kind *kinds[MOST_RULES];
	uint8_t shifts[WEIR_FAMILIES]; /* where those bits start */
	bool ones;                     /* what the bits before them are */
};

static struct prefix address_at(const struct trial *trial, uint8_t family, unsigned int number)
{
	const uint8_t shift = trial->shifts[family];
	const uint128 base = trial->ones ? ~host_mask(shift) : 0;

	return prefix_at(family, base | (uint128)number << (128 - shift - DEPTH),
	                 family_bits(family));
}

static void write_rule(struct trial *trial, uint32_t index, FILE *out)
{
	static const char *const rates[] = {"1pps", "total 1pps", "1pps total 1pps"};
	const struct kind *kind = &ONE_OF(kinds);
	char text[PREFIX_TEXT_SIZE];

	trial->kinds[index] = kind == kinds ? kind + 1 : kind;
	fputs(kind->before_who, out);
	for (uint64_t i = 0, count = 1 + random_below(3); i < count; i++) {
		const uint8_t family = random_below(WEIR_FAMILIES);
		const struct prefix address = address_at(trial, family, random_below(1 << DEPTH));
		const struct prefix prefix =
		        prefix_resize(&address, trial->shifts[family] + random_below(DEPTH + 1));

		fprintf(out, "%c%s", i ? ',' : ' ', prefix_format(&prefix, text));
	}
	fprintf(out, " %s %s name %u\n", kind->after_who,
	        *kind->before_who == 'l' ? ONE_OF(rates) : "", index);
}

/* A bit for each rule of `kind` that has exactly `prefix`. */
static uint32_t holders(const struct trial *trial, const struct kind *kind,
                        const struct prefix *prefix)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < trial->policy.count; i++) {
		const struct who *who = &trial->policy.rules[i].match.who;

		for (uint32_t j = 0; trial->kinds[i] == kind && j < who->prefix_count; j++)
			found |= (uint32_t)!memcmp(&who->prefixes[j], prefix, sizeof(*prefix)) << i;
	}
	return found;
}

struct reading {
	uint32_t winners; /* a bit for each rule with the longest prefix */
	uint8_t key_length;
	uint32_t totals[MOST_RULES];
	uint32_t total_count;
	bool contradicts;
};

static uint8_t source_length(const struct kind *kind, const struct prefix *prefix)
{
	const uint8_t usual = prefix->family == WEIR_IPV4 ? 32 : 64;

	return kind->per[prefix->family] ?: prefix->length > usual ? prefix->length : usual;
}

static struct reading read_naively(const struct trial *trial, const struct kind *kind,
                                   const struct prefix *address)
{
	const int shift = trial->shifts[address->family];
	const bool limits = *kind->before_who == 'l';
	struct reading reading = {0};
	uint32_t seen = 0;

	for (int length = shift + DEPTH; length >= shift; length--) {
		const struct prefix prefix = prefix_resize(address, length);
		const uint32_t rules = holders(trial, kind, &prefix);

		if (rules && !reading.winners) {
			reading.winners = rules;
			reading.key_length = limits ? source_length(kind, &prefix) : 0;
		}
		reading.contradicts |= limits && __builtin_popcount(rules) > 1;
		if (rules & ~seen && has_rate(trial->policy.rules[__builtin_ctz(rules)].total))
			reading.totals[reading.total_count++] = __builtin_ctz(rules);
		seen |= rules;
	}
	reading.contradicts |= reading.total_count > WEIR_MAX_TOTALS;
	return reading;
}

static const struct plan_target *planned(const struct trial *trial, const struct plan *plan,
                                         const struct kind *kind, const struct prefix *address)
{
	const struct plan_groups *groups =
	        &plan->groups[strstr(kind->before_who, "out") ? WEIR_OUT : WEIR_IN]
	                     [address->family];

	for (const struct plan_group *at = groups->at; at < groups->at + groups->count; at++) {
		if (trial->kinds[at->model - trial->policy.rules] != kind)
			continue;
		assert_true(!at->spans[0].high && !at->spans[0].low);
		for (const struct plan_span *span = at->spans + 1;
		     span < at->spans + at->span_count; span++)
			assert_true(span->target != span[-1].target &&
			            from_halves(span->high, span->low) >
			                    from_halves(span[-1].high, span[-1].low));
		return plan_find(plan, at, address);
	}
	return NULL;
}

static void compare(const struct plan_target *target, const struct reading *reading)
{
	assert_int_equal(target != NULL, reading->winners != 0);
	if (!target)
		return;
	assert_true(reading->winners >> target->rule & 1);
	assert_int_equal(target->key_length, reading->key_length);
	assert_int_equal(target->total_count, reading->total_count);
	assert_memory_equal(target->totals, reading->totals,
	                    target->total_count * sizeof(uint32_t));
}

/* Returns whether the policy could be planned. */
static bool check_trial(const struct trial *trial)
{
	SCOPED_PLAN plan = {0};
	const bool built = !plan_build(&trial->policy, &plan, &failure);
	bool contradicts = false;

	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		for (unsigned int i = 0; i < WEIR_FAMILIES << DEPTH; i++) {
			const struct prefix address = address_at(trial, i % 2, i / 2);
			const struct reading reading = read_naively(trial, kind, &address);

			contradicts |= reading.contradicts;
			if (built)
				compare(planned(trial, &plan, kind, &address), &reading);
		}
	}
	assert_int_equal(built, !contradicts);
	return built;
}

TEST(plans_agree_with_a_naive_reading)
{
	static const uint8_t ipv4_shifts[] = {0, 13, 32 - DEPTH};
	static const uint8_t ipv6_shifts[] = {0, 62, 128 - DEPTH};
	int built = 0;

	for (int round = 0; round < ROUNDS; round++) {
		struct trial trial = {.shifts = {ONE_OF(ipv4_shifts), ONE_OF(ipv6_shifts)},
		                      .ones = random_below(2)};
		DRAFT(draft);

		for (uint32_t i = 0, count = 1 + random_below(MOST_RULES); i < count; i++)
			write_rule(&trial, i, draft.out);
		trial.policy = policy_of(text_of(&draft));
		built += check_trial(&trial);
		policy_free(&trial.policy);
	}
	assert_in_range(built, ROUNDS / 4, ROUNDS - ROUNDS / 10);
}

static char winner_of(const char *text)
{
	const struct prefix address = prefix_of("::1");
	SCOPED_POLICY policy = policy_of(text);
	SCOPED_PLAN plan = {0};

	must(plan_build(&policy, &plan, &failure));
	return *policy.rules[plan_find(&plan, plan.groups[WEIR_IN][WEIR_IPV6].at, &address)->rule]
	                .name;
}

TEST(the_order_of_rules_does_not_settle_a_shared_prefix)
{
	assert_int_equal(winner_of("block ::1 name a\nblock ::1,::2 name b\nblock ::1 name c"),
	                 winner_of("block ::1 name c\nblock ::1 name a\nblock ::1,::2 name b"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(plans_agree_with_a_naive_reading),
	        cmocka_unit_test(the_order_of_rules_does_not_settle_a_shared_prefix),
	};

	return RUN_TESTS(tests);
}
