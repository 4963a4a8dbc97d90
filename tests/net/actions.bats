#!/usr/bin/env bats
# bats file_tags=each-hook
# What becomes of the excess, as the host behind weir sees it.

load harness

setup() {
	make_pair
	attach s0
}

# The veth driver's own count.
xdp_drops() {
	on server ethtool -S s0 | awk '/xdp_drops/ { sum += $2 } END { print sum }'
}

@test "mark marks the excess only, and drops beside it stay in their hook" {
	weir limit s0 any udp dport 9 1/day burst 4 mark 7
	weir limit s0 any udp dport 10 1/day burst 4
	count server marked 'meta mark 7'
	passes 10 --count 10
	arrived server marked 6
	passes 4 --count 10 --dport 10
	arrived server marked 6
	prints '8 6 6' verdicts s0 passed marked dropped
	if [[ $HOOK == xdp ]]; then prints 6 xdp_drops; else prints 0 xdp_drops; fi
}

# bats test_tags=native
@test "a drop beats a mark on the same packet" {
	weir limit s0 any 1/day burst 2 mark 7
	weir limit s0 any udp 1/day burst 5
	count server marked 'meta mark 7'
	passes 5 --count 10
	arrived server marked 3
	prints '2 3 5' verdicts s0 passed marked dropped
}

# bats test_tags=native
@test "marks with masks leave each other's bits alone" {
	weir limit s0 any 1/day burst 2 mark 0x10/0xf0
	weir limit s0 any udp 1/day burst 5 mark 0x3/0xf
	count server one 'meta mark 0x10' both 'meta mark 0x13'
	passes 10 --count 10
	arrived server one 3
	arrived server both 5
}

# "COUNT TOS" for each run of arrivals with the same TOS.
tos_runs() {
	cut -d' ' -f5 "$BATS_TEST_TMPDIR/seen" | uniq -c | xargs
}

@test "dscp rewrites the excess, keeps the ECN bits and leaves valid checksums" {
	add_ipv6
	weir limit s0 any udp 1/day burst 2 dscp cs1
	watch_arrivals server s0 "$BATS_TEST_TMPDIR/seen" --count 10 --seconds 20
	send --count 5 --tos 0xb9
	send --count 5 --tos 0xba --from 2001:db8::2
	wait $!
	prints '2 185 3 33 2 186 3 34' tos_runs
	eventually prints '5 5' reached_udp
}

# bats test_tags=native
@test "ecn sets CE for one more burst, then drops, and drops what cannot carry it" {
	add_ipv6
	weir limit s0 any udp 1/day burst 3 ecn
	watch_arrivals server s0 "$BATS_TEST_TMPDIR/seen" --count 15 --seconds 20
	send --count 10 --tos 0xb9
	send --count 10 --tos 0x22 --from 2001:db8::2
	send --count 10 --tos 0x20 --from 192.0.2.3
	wait $!
	prints '3 185 3 187 3 34 3 35 3 32' tos_runs
	eventually prints '9 6' reached_udp
	eventually prints '9 6 15' stats s0 '.rules[0] | [.passed, .marked, .dropped | .packets] | join(" ")'
}

# bats test_tags=native
@test "dscp on the way out" {
	weir limit s0 to any udp 1/day burst 2 dscp ef
	watch_arrivals client c0 "$BATS_TEST_TMPDIR/seen" --count 5 --seconds 20
	send_from server s0 --from 192.0.2.1 --to 192.0.2.2 --count 5 --tos 1
	wait $!
	prints '2 1 3 185' tos_runs
}

# bats test_tags=native
@test "a ban outlasts the refill, covers only its rule's match, and unban lifts it" {
	weir limit s0 any udp dport 9 2pps burst 3 ban 1h
	passes 3 --count 10
	sleep 1.6
	passes 0 --count 2
	passes 2 --count 2 --dport 10
	passes 2 --count 2 --from 192.0.2.3
	between "$(stats s0 '.sources[0].retry_after_ms' 192.0.2.2)" 3500000 3599000
	weir unban s0 192.0.2.2
	passes 2 --count 2
}

# bats test_tags=native
@test "a ban ends by itself" {
	weir limit s0 any udp 2pps burst 1 ban 1s
	passes 1 --count 2
	eventually prints 0 stats s0 '.sources[0].retry_after_ms' 192.0.2.2
	passes 1 --count 1
}

# bats test_tags=native
@test "monitor counts the excess, passes it, and does not outrank a rule that enforces" {
	weir limit s0 192.0.2.2 1/day burst 2 monitor
	passes 5 --count 5
	weir limit s0 any 1/day burst 4
	passes 4 --count 10
	prints '2 7 6' verdicts s0 passed monitored dropped
}
