#!/usr/bin/env bats
# bats file_tags=each-hook
# One bucket a source, on real packets. Every command is an `ip netns exec` of its own.

load harness

setup() {
	QUEUES=$(nproc) make_pair
	attach s0
}

has_tokens() {
	equal "$(stats s0 '.sources[0].tokens | floor' 192.0.2.2)" "$1"
}

# bats test_tags=timed,native
@test "2pps burst 10: 10 of 13 pass, and a rest of 3 s gives 6 tokens" {
	weir limit s0 any 2pps burst 10
	watch_arrivals server s0 "$BATS_TEST_TMPDIR/seen"
	local start json asked
	start=$(now_ms)
	send --count 13
	json=$(weir --json stats s0 192.0.2.2)
	asked=$(($(now_ms) - start))
	prints '10 1000 3 300' jq -r '.sources[0] | [.passed, .dropped | .packets, .bytes] | join(" ")' <<<"$json"
	# Whatever of the 500 ms has not gone by since, to within a tick.
	between "$(jq '.sources[0].retry_after_ms' <<<"$json")" "500 - $asked - 20" 520

	# The gap is the thing under test. A slow machine stretches it, so go by what it was.
	sleep "$(((start + 3200 - $(now_ms)) > 0 ? start + 3200 - $(now_ms) : 0))e-3"
	send --count 13 --size 200
	eventually prints 26 stats s0 '.passed.packets + .dropped.packets'
	stop $!
	local gap passed
	read -r gap passed < <(awk 'NR == 1 { first = $1 } $4 > 100 && !n++ { gap = $1 - first }
		END { printf "%d %d\n", gap * 1000, n }' "$BATS_TEST_TMPDIR/seen")
	((gap < 5000)) || gap=5000
	between "$passed" "($gap - 50) / 500" "($gap + 50) / 500"
}

# bats test_tags=native
@test "a long rest gives the burst and no more" {
	weir limit s0 any 1pps burst 2
	passes 2 --count 13
	sleep 3.2
	has_tokens 2
	passes 2 --count 13
}

@test "1/day burst 100 passes exactly 100 of a flood from every CPU, and counts all of it" {
	weir limit s0 any 1/day burst 100
	passes 100 --all-cpus --direct --count 50000
	local delivered
	delivered=$(link_counter client c0 tx_packets)
	between "$delivered" 10000 50000
	eventually prints "100 $((delivered - 100))"$'\n'"100 $((delivered - 100))"$'\n'"100 $((delivered - 100))" \
		stats s0 '., .rules[0], .sources[0] | "\(.passed.packets) \(.dropped.packets)"'
}

# bats test_tags=timed,native
@test "a flooded source gets its rate" {
	weir limit s0 any 200pps burst 200
	watch_arrivals server s0 "$BATS_TEST_TMPDIR/seen"
	send --rate 3000 --count 4500
	stop $!
	local span passed
	read -r span passed < <(awk 'NR == 1 { first = $1 } END { printf "%d %d\n", ($1 - first) * 1000, NR }' \
		"$BATS_TEST_TMPDIR/seen")
	between "$span" 1300 10000
	between "$passed" "200 + $span / 5 - 15" "200 + $span / 5 + 15"
}

# bats test_tags=native
@test "each IPv4 address and each IPv6 /64 has a bucket of its own" {
	weir limit s0 any 1/day burst 3
	passes 30 --from 198.51.100.1 --sources 10 --count 100
	passes 30 --from 2001:db8:1::1 --sources 10 --count 100
	passes 3 --from 2001:db8:2::/64 --random --count 100
	prints 21 stats s0 '.sources | length' all
}

# bats test_tags=native
@test "the longest prefix wins, and removing it uncovers the next" {
	weir limit s0 198.51.100.7 1/day burst 9
	weir limit s0 any 1/day burst 2
	weir limit s0 198.51.100.0/24 1/day burst 5
	passes 9 --from 198.51.100.7 --count 20
	passes 5 --from 198.51.100.8 --count 20
	passes 2 --from 203.0.113.8 --count 20
	weir remove s0 limit 198.51.100.0/24
	passes 2 --from 198.51.100.9 --count 20
	weir detach s0
	passes 20 --from 198.51.100.9 --count 20
}

# bats test_tags=native
@test "VLAN tags reach the same bucket" {
	weir limit s0 any 1/day burst 10
	passes 4 --count 4
	passes 4 --count 4 --tags 1
	passes 2 --count 4 --tags 2
	passes 0 --count 4 --tags 8
}

# bats test_tags=native
@test "forged sources fill the table, and a drained source stays drained" {
	attach s0 sources 64
	weir limit s0 any 1/day burst 5
	passes 5 --count 10
	send --from 10.0.0.0/8 --random --count 5000
	count server drained 'ip saddr 192.0.2.2'
	send --count 10
	eventually prints 15 stats s0 '.sources[0].dropped.packets' 192.0.2.2
	arrived server drained 0
}
