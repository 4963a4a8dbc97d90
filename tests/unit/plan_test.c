/* Precedence, by example. plan_model_test.c tries it at random. */
#include "support.h"

static const struct plan_target *find(const struct plan *plan, uint32_t group, const char *text)
{
	const struct prefix address = prefix_of(text);

	return plan_find(plan, &plan->groups[WEIR_IN][address.family].at[group], &address);
}

TEST(the_longest_prefix_decides_and_wider_totals_cap_it)
{
	SCOPED_POLICY policy = policy_of("limit any 1pps total 9pps\n"
	                                 "limit 10.0.0.0/8,10.1.1.0/24 total 8pps\n"
	                                 "limit 10.1.0.0/16 per /32 2pps total 7pps\n"
	                                 "limit 2001:db8::1,2001:db8::/48 3pps\n");
	SCOPED_PLAN plan = {0};

	must(plan_build(&policy, &plan, &failure));
	assert_int_equal(plan.groups[WEIR_IN][WEIR_IPV4].count, 1);
	assert_int_equal(plan.groups[WEIR_OUT][WEIR_IPV4].count, 0);

	const struct plan_target *target = find(&plan, 0, "10.1.1.255");
	assert_int_equal(target->rule, 1);
	assert_int_equal(target->total_count, 3);
	assert_memory_equal(target->totals, ((uint32_t[]){1, 2, 0}), 3 * sizeof(uint32_t));
	assert_int_equal(find(&plan, 0, "10.1.2.0")->rule, 2);
	assert_int_equal(find(&plan, 0, "255.255.255.255")->rule, 0);
	assert_int_equal(find(&plan, 0, "2001:db8::1")->key_length, 128);
	assert_int_equal(find(&plan, 0, "2001:db8::2")->key_length, 64);
	assert_int_equal(plan.reach[0], UINT32_MAX);
	assert_int_equal(plan.reach[3], 65536 + 1);
}

TEST(groups_come_in_order_of_precedence)
{
	SCOPED_POLICY policy = policy_of("limit any 1pps monitor\n"
	                                 "limit any 1pps\n"
	                                 "limit any per /24,/56 9pps name wide\n"
	                                 "block 10.0.0.0/8 dport 53\n"
	                                 "allow any to 10.0.0.1 dport 53\n");
	static const uint32_t lines[] = {5, 4, 3, 2, 1};
	SCOPED_PLAN plan = {0};

	must(plan_build(&policy, &plan, &failure));

	const struct plan_groups *groups = &plan.groups[WEIR_IN][WEIR_IPV4];
	assert_int_equal(groups->count, ARRAY_SIZE(lines));
	for (uint32_t i = 0; i < groups->count; i++)
		assert_int_equal(groups->at[i].model->line, lines[i]);
	assert_int_equal(plan.groups[WEIR_IN][WEIR_IPV6].count, 3);
	assert_int_equal(plan.selector_count, 3);
	assert_true(plan.selectors[groups->at[0].selector].allows);
	assert_false(plan.selectors[groups->at[1].selector].allows);
}

TEST(contradictions_are_refused)
{
	static const struct example examples[] = {
	        {"limit ::1,::2 1pps\nlimit ::2,::3 2pps",
	         "::2 is in both line 1 (limit in from ::1,::2 1pps burst 5 drop) and line 2"},
	        {"limit any 1pps\nlimit any per /32,/64 2pps name b", "0.0.0.0/0 is in both"},
	        {"limit ::/1 total 1pps\nlimit ::/2 total 1pps\nlimit ::/3 total 1pps\n"
	         "limit ::/4 total 1pps\nlimit ::/5 total 1pps",
	         "line 5 (limit in from ::/5 total 1pps burst 5 drop) nests more than 4 totals"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		SCOPED_POLICY policy = policy_of(examples[i].input);
		SCOPED_PLAN plan = {0};

		must_refuse(plan_build(&policy, &plan, &failure), examples[i].input,
		            examples[i].expected);
	}
}

TEST(prefixes_nest_to_every_length)
{
	SCOPED_PLAN plan = {0};
	DRAFT(draft);

	for (int length = 0; length <= 128; length++)
		fprintf(draft.out, "limit ::/%d 1pps\n", length);

	SCOPED_POLICY policy = policy_of(text_of(&draft));
	must(plan_build(&policy, &plan, &failure));
	assert_int_equal(plan.groups[WEIR_IN][WEIR_IPV6].at[0].span_count, 129);
	assert_int_equal(find(&plan, 0, "::")->rule, 128);
	assert_int_equal(find(&plan, 0, "::2")->rule, 126);
}

static bool first_is_idle(const char *text)
{
	SCOPED_POLICY policy = policy_of(text);
	SCOPED_PLAN plan = {0};

	must(plan_build(&policy, &plan, &failure));

	const struct rule *allow = plan_idled_by(&plan, policy.rules);
	assert_true(!allow || allow->verb == WEIR_ALLOW);
	return allow;
}

TEST(a_rule_is_idle_only_if_allows_cover_all_of_it)
{
	assert_true(first_is_idle("limit 10.0.0.1 udp 1pps\nallow 10.0.0.0/8"));
	assert_true(first_is_idle("block 10.0.0.0/8\nallow 10.0.0.0/9\nallow 10.128.0.0/9"));
	assert_true(first_is_idle("block any syn dport 22,80\nallow any dport 1-99"));
	assert_true(first_is_idle("block any to 10.0.0.1\nallow in to 10.0.0.0/24"));
	assert_true(first_is_idle("block in to ::1\nallow any"));
	assert_false(first_is_idle("allow ::1\nallow any"));
	assert_false(first_is_idle("block any\nallow 0.0.0.0/0"));
	assert_false(first_is_idle("block 10.0.0.0/8\nallow 10.0.0.0/9"));
	assert_false(first_is_idle("block ::1\nallow ::1 udp"));
	assert_false(first_is_idle("block ::1 tcp\nallow ::1 syn"));
	assert_false(first_is_idle("block ::1 dport 1-9\nallow ::1 dport 1-4,6-9"));
	assert_false(first_is_idle("block ::1\nallow out ::1"));
	assert_false(first_is_idle("block ::1\nallow ::1 to ::2"));
	assert_false(first_is_idle("block ::1\nallow in to ::1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(the_longest_prefix_decides_and_wider_totals_cap_it),
	        cmocka_unit_test(groups_come_in_order_of_precedence),
	        cmocka_unit_test(contradictions_are_refused),
	        cmocka_unit_test(prefixes_nest_to_every_length),
	        cmocka_unit_test(a_rule_is_idle_only_if_allows_cover_all_of_it),
	};

	return RUN_TESTS(tests);
}
