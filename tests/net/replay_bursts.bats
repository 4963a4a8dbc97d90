#!/usr/bin/env bats
# replay: the smallest burst. The judge of each figure is the real program, given that burst.
# bats file_tags=native

load harness
load replay

# Seeded: 200 sources, in clumps of assorted sizes and spacings.
ragged_traffic() {
	awk 'BEGIN {
		srand(7)
		for (i = 0; i < 3000; i++) {
			count = 1 + int(rand() * rand() * 40)
			gap = int(rand() * 20000)
			printf "%.6f %d 10.0.0.%d 192.0.2.1 gap=%d size=%d\n", time, count, i % 200, gap,
				64 + rand() * 1400
			time += count * gap / 1e9 + rand() * rand() / 500 + 1e-6
		}
	}'
}

# How many sources lose a packet to the policy.
sources_hurt() {
	replayed "$1" '.sources | map(select(.dropped.packets > 0)) | length' all
}

# check_own RATE UNIT SUFFIX [WORD]
check_own() {
	local most all
	read -r most all < <(replayed "limit any $1 ${4:-}" ".rules[0].smallest_burst.$2 | .p99, .all")
	prints 0 sources_hurt "limit any $1 burst $all$3 ${4:-}"
	between "$(sources_hurt "limit any $1 burst $((all - 1))$3 ${4:-}")" 1 200
	between "$(sources_hurt "limit any $1 burst $most$3 ${4:-}")" 0 2
	between "$(sources_hurt "limit any $1 burst $((most - 1))$3 ${4:-}")" 3 200
}

# check_total RATE UNIT SUFFIX
check_total() {
	local burst
	burst=$(replayed "limit any total $1" ".rules[0].smallest_burst.$2.total")
	prints 0 replayed "limit any total $1 burst $burst$3" .dropped.packets
	prints true replayed "limit any total $1 burst $((burst - 1))$3" '.dropped.packets > 0'
}

@test "the suggested bursts pass 99% and all of the sources, and one less does not" {
	ragged_traffic | capture ether 64
	check_own 70pps packets ''
	check_own 20kpps packets ''
	check_own 100/2s packets '' stepped
	check_own 333kbit bytes b
}

@test "the suggested burst of a total passes everything, and one less does not" {
	ragged_traffic | capture ether 64
	check_total 25kpps packets ''
	check_total 90mbit bytes b
}

@test "each rule and unit is sized for all that it is offered, whatever another drops" {
	capture <<-END
		0 9 192.0.2.7 192.0.2.1 dport=53
		0 4 192.0.2.8 192.0.2.1 dport=53
		1 5 192.0.2.7 192.0.2.1
	END
	local policy=$'limit any udp dport 53 1pps burst 1\nlimit any 2pps 4kbit total 3pps\nblock 10.0.0.1'
	prints '2 9 2 12 900 15 0' replayed "$policy" '.rules | map(.smallest_burst) |
		(.[0] | .sources, .packets.all),
		(.[1] | .sources, .packets.all, .bytes.all, .packets.total), .[2].sources'
}

# Forged sources, a microsecond apart and 3% of them with 3 packets, and one heavy source amid them.
forged_flood() {
	local half=$(($1 / 2))
	echo "0 $half 10.0.0.0 192.0.2.1 sources=$half gap=1000"
	echo "10 $((3 * $1 * 3 / 100)) 30.0.0.0 192.0.2.1 sources=$(($1 * 3 / 100))"
	echo "10 50 198.51.100.1 192.0.2.1 dport=53"
	echo "10 $half 20.0.0.0 192.0.2.1 sources=$half gap=1000"
	echo "10.$((half / 100000)) 50 198.51.100.1 192.0.2.1 dport=53"
}

@test "past the sources that it can hold, sizing samples them and still finds the worst" {
	forged_flood 1000000 | capture raw 28
	local sources rest
	read -r sources rest < <(replayed $'limit any 2pps\nlimit any udp dport 53 2pps' '
		(.rules[0].smallest_burst | .sources, .sampled, .packets[]),
		(.rules[1].smallest_burst | .sources, .sampled, .packets[])')
	between "$sources" 1000000 1060000
	equal "$rest" 'true 3 99 1 false 99 99'
}
