#!/usr/bin/env bats
# bats file_tags=each-hook,native
# A rule of each kind, as a user would first write it.

load harness

setup() {
	make_pair
	attach s0
}

# passes_burst BURST A-SECOND OPTION...: the server gets that burst, and no more than the refill for
# as long as the sending took. For rates too fast to give an exact count.
passes_burst() {
	local name=burst$((++bursts)) start
	count server "$name" 'iif != lo'
	start=$(now_ms)
	send "${@:3}"
	eventually prints "$(link_counter client c0 tx_packets)" stats s0 \
		'[.passed, .dropped, .marked, .monitored | .packets] | add'
	between "$(counted server "$name")" "$1" "$1 + $2 * ($(now_ms) - $start + 20) / 1000"
}

# An emulated CPU cannot send fast enough for the tests that are tagged native.
@test "any 100mbit" {
	weir limit s0 any 100mbit
	passes_burst 2500 10000 --size 1250 --rate 50000 --count 20000
}

@test "any 100mbit, and 50pps burst 10 for one address within it" {
	weir limit s0 any 100mbit
	weir limit s0 203.0.113.7 50pps burst 10
	passes_burst 10 50 --from 203.0.113.7 --count 200
	passes 200 --from 203.0.113.8 --count 200
	prints 'limit in from any 100mbit' stats s0 '.sources[0].rule | split(" ")[:5] | join(" ")' 203.0.113.8
}

@test "any udp dport 27015-27030 150pps" {
	weir limit s0 any udp dport 27015-27030 150pps
	passes_burst 37 150 --dport 27015 --count 250
	passes_burst 37 150 --dport 27030 --count 250 --from 2001:db8::2
	passes 100 --dport 27014 --count 100
	passes 100 --dport 27031 --count 100
	passes 100 --dport 27015 --count 100 --ack
}

@test "any tcp syn dport 22 10/min burst 20 ban 10min" {
	weir limit s0 any tcp syn dport 22 10/min burst 20 ban 10min
	passes 20 --syn --dport 22 --count 30
	passes 30 --ack --dport 22 --count 30
	passes 30 --syn --ack --dport 22 --count 30
	passes 30 --syn --dport 23 --count 30
	between "$(stats s0 '.sources[0].retry_after_ms' 192.0.2.2)" 540000 600000
}

@test "any udp dport 53 per /24,/56 100pps monitor" {
	weir limit s0 any udp dport 53 per /24,/56 100pps monitor
	passes 200 --dport 53 --count 200 --from 198.51.100.0/24 --random
	passes 200 --dport 53 --count 200 --from 2001:db8:1::/56 --random
	prints '198.51.100.0/24 2001:db8:1::/56' stats s0 '[.sources[].address] | sort | join(" ")'
	between "$(stats s0 .monitored.packets)" 200 350
}

@test "in to 192.0.2.0/24 50kpps keys on the address that is protected" {
	weir limit s0 in to 192.0.2.0/24 50kpps
	passes 200 --from 10.0.0.0/8 --random --to 192.0.2.1 --destinations 2 --count 200
	prints '192.0.2.1 100,192.0.2.2 100' stats s0 \
		'[.sources[] | "\(.address) \(.passed.packets)"] | sort | join(",")' all
	weir limit s0 in to 192.0.2.0/24 1/day burst 7
	passes 14 --from 10.0.0.0/8 --random --to 192.0.2.8 --destinations 2 --count 200
	passes 200 --from 10.0.0.0/8 --random --to 198.51.100.1 --count 200
}

@test "100.64.0.9,2001:db8:9::/56 total 100mbit dscp cs1 name plan-9" {
	weir limit s0 100.64.0.9,2001:db8:9::/56 total 100mbit dscp cs1 name plan-9
	count server within 'ip dscp 0' within 'ip6 dscp 0' excess 'ip dscp cs1' excess 'ip6 dscp cs1'
	local start
	start=$(now_ms)
	# Each alone is within the total, which is 10,000 such frames a second and a burst of 2,500.
	spawn client "$TRAFFIC" send c0 --from 100.64.0.9 --size 1250 --rate 9000 --count 9000
	send --from 2001:db8:9::/56 --random --size 1250 --rate 9000 --count 9000
	wait $!
	between "$(counted server within)" 11500 "2500 + 10 * ($(now_ms) - $start + 20)"
	between "$(counted server excess)" 1 6500
	prints "$(counted server excess) 0" verdicts s0 marked dropped
}

@test "block @drop.txt, and allow one address in it" {
	printf '\xef\xbb\xbf# saved on Windows\r\n198.51.100.0/24\r\n2001:db8:bad::/48\r\n' >"$BATS_TEST_TMPDIR/drop.txt"
	cd "$BATS_TEST_TMPDIR"
	weir block s0 @drop.txt
	weir allow s0 198.51.100.4
	weir limit s0 any 1/day burst 3
	passes 0 --from 198.51.100.5 --count 10
	passes 0 --from 2001:db8:bad:1::1 --count 10
	passes 10 --from 198.51.100.4 --count 10
	passes 3 --from 198.51.101.4 --count 10
}

@test "a total caps its sources, and is charged only for what their own limits pass" {
	weir limit s0 198.51.100.0/24 1/day burst 4 total 1/day burst 10
	passes 4 --from 198.51.100.1 --count 50
	passes 4 --from 198.51.100.2 --count 50
	passes 2 --from 198.51.100.3 --count 50
}

@test "a second address filters, in both directions" {
	weir limit s0 any to 192.0.2.8 1/day burst 3
	weir limit s0 to any from 192.0.2.8 udp 1/day burst 4
	through server s0 client 4 --from 192.0.2.8 --to 203.0.113.1 --count 10
	through server s0 client 10 --from 192.0.2.9 --to 203.0.113.1 --count 10
	passes 3 --to 192.0.2.8 --count 10
	passes 10 --to 192.0.2.9 --count 10
}
