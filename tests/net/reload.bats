#!/usr/bin/env bats
# bats file_tags=each-hook
# Changing the policy while packets flow, and the largest policy that there can be.

load harness

setup() {
	make_pair
	attach s0
	cd "$BATS_TEST_TMPDIR" || return
}

# bats test_tags=native
@test "100 reloads under a flood pass no extra packet, drop no conforming one and lose no count" {
	local kept=$'limit any 1/day burst 50\nlimit 192.0.2.3 1mpps burst 1000000' round
	local rate=50000
	[[ ! -v WEIR_VM ]] || rate=2000
	echo "$kept" >0.conf
	# Other rules, another shape of program, and hooks that come and go.
	printf '%s\n' "$kept" 'block 203.0.113.0/24' 'limit any tcp dport 80 5pps mark 1' \
		'limit to any tcp 1gbit' >1.conf
	weir apply s0 0.conf
	count server greedy 'ip saddr 192.0.2.2' polite 'ip saddr 192.0.2.3'
	spawn client "$TRAFFIC" send c0 --to 192.0.2.9 --seconds 170 --rate "$rate" >greedy
	local greedy=$!
	spawn client "$TRAFFIC" send c0 --to 192.0.2.9 --seconds 170 --rate 1000 --from 192.0.2.3 >polite
	for ((round = 1; round <= 100; round++)); do
		weir apply s0 $((round % 2)).conf >/dev/null
	done
	stop $!
	stop "$greedy"

	# A veth in XDP mode has a short queue, and loses what overflows it before weir sees it.
	local lost delivered polite
	lost=$(link_counter client c0 tx_dropped)
	delivered=$(($(<greedy) + $(<polite) - lost))
	eventually prints "$delivered" stats s0 '.passed.packets + .dropped.packets'
	prints "$delivered" stats s0 '[.rules[] | .passed.packets + .dropped.packets] | add'
	prints "$delivered" stats s0 '[.sources[] | .passed.packets + .dropped.packets] | add' all
	arrived server greedy 50
	polite=$(counted server polite)
	between "$polite" "$(<polite) - $lost" "$(<polite)"
	prints "$polite 0" stats s0 '.sources[0] | "\(.passed.packets) \(.dropped.packets)"' 192.0.2.3
}

# bats test_tags=native
@test "a changed rate holds at once, and tokens are kept up to the new burst" {
	weir limit s0 any 1/day burst 10
	passes 2 --count 2
	passes 9 --count 9 --from 192.0.2.3
	weir limit s0 any 2/day burst 5
	passes 5 --count 10
	passes 1 --count 10 --from 192.0.2.3
}

# bats test_tags=native
@test "apply reads a list again, and a bad file leaves the old policy" {
	echo 'block @list' >policy.conf
	echo 198.51.100.1 >list
	weir apply s0 policy.conf
	passes 1 --from 198.51.100.1 --sources 2 --count 2
	printf '198.51.100.2\n198.51.100.3\n' >list
	weir apply s0 policy.conf
	echo 'limit any 10mbps' >policy.conf
	run weir apply s0 policy.conf
	equal "$status" 2
	passes 1 --from 198.51.100.1 --sources 3 --count 3
}

# 100,000 limits, 1,000,000 listed prefixes that do not merge, 64 protocol and port matches (one of
# them "any") and 4 nested totals.
write_largest_policy() {
	awk 'function address(n) { return int(n / 2^24) "." int(n / 2^16) % 256 "." int(n / 256) % 256 "." n % 256 }
	BEGIN {
		for (i = 0; i < 1000000; i++)
			print address(10 * 2^24 + 2 * i) >"list"
		print "block @list"
		for (i = 0; i < 62; i++)
			print "limit any udp dport", 1000 + i, "1/day burst 2"
		for (i = 0; i < 4; i++)
			print "limit 100.64.0.0/" 10 + i, "total 1/day burst", 20 - i
		for (i = 0; i < 100000 - 66; i++)
			print "limit", address(100 * 2^24 + 64 * 2^16 + i), "1/day burst", 5 + i % 7
	}' >largest.conf
}

@test "the largest policy that the limits allow is loaded and enforced" {
	write_largest_policy
	weir apply s0 largest.conf >/dev/null
	passes 5 --from 10.30.132.118 --sources 10 --count 10
	passes 5 --from 100.64.0.0 --count 20
	passes 6 --from 100.65.134.93 --count 20
	passes 2 --from 100.64.0.1 --dport 1061 --count 20
	passes 4 --from 100.64.0.6 --count 20
}
