#!/usr/bin/env bats
# stats and unban. Rates are so slow that nothing refills while a test runs.

load cli

setup() {
	enter_scratch
	make_pair
}

# Waits until the interface has counted so many packets in all.
counted_in_all() {
	eventually answers "$1" '[.passed, .dropped, .marked, .delayed, .monitored | .packets] | add' \
		stats s0
}

@test "the tables show the interface, each rule and each source" {
	weir limit s0 any 1/day burst 10
	weir block s0 10.0.0.9
	send --count 13
	send --from 2001:db8:1::7 --count 2 --size 1024
	send --from 10.0.0.9 --count 1200
	counted_in_all 1215
	prints 'DIRECTION PASSED BYTES DROPPED BYTES
in 12 2.98KiB 1,203 117KiB

2 of 262,144 buckets in use

PASSED BYTES DROPPED BYTES RULE
#1 12 2.98KiB 3 300B limit in from any 1/day burst 10 drop
#2 0 0B 1,200 117KiB block in from 10.0.0.9

SOURCE RULE PASSED BYTES DROPPED BYTES TOKENS RETRY
192.0.2.2 #1 10 1000B 3 300B 0 1d
2001:db8:1::/64 #1 2 2KiB 0 0B 8 -' squeezed weir stats s0
	between "$(weir stats s0 | wc -L)" 1 80
}

@test "JSON has every counter for the interface, each rule and each source" {
	weir limit s0 any 1/day burst 10
	send --count 13
	counted_in_all 13
	none='{"packets":0,"bytes":0}'
	for part in . .in .rules[0] .sources[0]; do
		answers '[{"packets":10,"bytes":1000},{"packets":3,"bytes":300},'"$none,$none,$none]" \
			"$part | [.passed, .dropped, .marked, .delayed, .monitored]" stats s0
	done
	answers '["s0","192.0.2.2",true]' \
		'[.interface, .sources[0].address, .sources[0].rule == .rules[0].rule]' stats s0
	answers true '.sources[0] | .tokens >= 0 and .tokens < 0.01' stats s0
	between "$(stats s0 '.sources[0].retry_after_ms')" 86300000 86400100
}

@test "rare verdicts get a column when they occur, and a total shows its tokens" {
	weir limit s0 any udp dport 1 1/day burst 1 monitor
	weir limit s0 any udp dport 2 total 1/day burst 9 name pool
	send --dport 1 --count 3
	send --dport 2 --count 4
	counted_in_all 7
	says 'PASSED BYTES DROPPED BYTES MONITORED TOKENS RULE' squeezed weir stats s0
	says '#2 4 400B 0 0B 0 5 limit' squeezed weir stats s0
	answers '["pool",5]' '.rules[1] | [.name, (.total.tokens | floor)]' stats s0
}

@test "the worst sources come first: 20, N or all" {
	weir limit s0 any 1/day burst 2
	send --from 10.0.0.1 --sources 50 --count 50
	for sources in 7 5 3 2 1; do
		send --from 10.0.0.31 --sources "$sources" --count "$sources"
	done
	counted_in_all 68
	answers '["10.0.0.31","10.0.0.32","10.0.0.33","10.0.0.34","10.0.0.35","10.0.0.36"]' \
		'[.sources[].address]' stats s0 top 6
	answers 20 '.sources | length' stats s0
	answers 0 '.sources | length' stats s0 top 0
	answers 3 '.sources | length' stats s0 TOP 3
	answers 50 '.sources | length' stats s0 ALL
	answers 50 '.sources | length' stats s0 top 4000000000
	answers '[50,57]' '[(.sources | length), ([.sources[].passed.packets] | add)]' stats s0 all
	says 'and 30 quieter sources' weir stats s0
	weir stats s0 all | grep '^10\.' >ranked
	prints 50 wc -l <ranked
	for top in 1 2 3 8 33 49; do
		answers "$(head -n "$top" ranked | cut -d' ' -f1)" '.sources[].address' stats s0 top "$top"
	done
}

@test "an address gets the rules that govern it, and its buckets" {
	weir apply s0 - <<-END
		limit any 1/day burst 9 total 1/day burst 99 name all
		limit 10.0.0.0/8 1/day burst 3 name near
		limit any udp dport 53 per /24,/56 8kbit burst 2kb name dns
		limit to any 1/day burst 4 name replies
		block 10.0.0.9 name pest
		allow 10.0.0.7 name friend
		allow 10.0.0.6 udp name voice
	END
	names='[.rules[].name] | sort | join(" ")'
	answers 'all dns near replies' "$names" stats s0 10.0.0.1
	answers 'all dns replies' "$names" stats s0 2001:db8::1
	answers 'pest replies' "$names" stats s0 10.0.0.9
	answers 'friend replies' "$names" stats s0 10.0.0.7
	answers 'all near replies voice' "$names" stats s0 10.0.0.6
	send --from 10.0.0.1 --count 5
	counted_in_all 5
	answers '[["10.0.0.0/24",0,2048,"bytes"],["10.0.0.1",0,4,"packets"],["10.0.0.1",2,0,"packets"]]' \
		'[.sources[] | [.address, .dropped.packets, (.tokens | floor), .token_unit]] | sort' \
		stats s0 10.0.0.1
	says '10.0.0.1 #2 3 300B 2 200B 0 1d' squeezed weir stats s0 10.0.0.1
	says '2001:db8::/64 #1 0 0B 0 0B 9 -' squeezed weir stats s0 2001:db8::5/128
	refuses 2 'more than one source' weir stats s0 10.0.0.0/8
}

@test "on a terminal a long rule is folded between its words" {
	weir limit s0 any udp dport 27015-27030 150pps 2mbit total 1gbit name $'g\xc3\xa9ant'
	for width in 80 60; do
		on server env LC_ALL=C script -qec "stty cols $width; '$WEIR' stats s0" /dev/null </dev/null |
			tr -d '\r' >screen
		between "$(wc -L <screen)" 40 "$width"
		contains "$(tr -s ' \n' ' ' <screen)" "$(rules)"
	done
}

@test "an address that no rule covers is told so" {
	weir limit s0 10.0.0.0/8 1pps
	prints 'No rule governs 192.0.2.9.' weir stats s0 192.0.2.9
	answers '["192.0.2.9",[],[]]' '[.address, .rules, .sources]' stats s0 192.0.2.9
}

@test "a prefix is not answered for by its first address" {
	weir limit s0 10.0.0.7 1pps
	weir block s0 10.1.0.0/24
	refuses 2 'more than one source' weir stats s0 10.0.0.0/24
	refuses 2 'more than one source' weir stats s0 10.1.0.0/16
	says 'block in from 10.1.0.0/24' weir stats s0 10.1.0.0/24
	weir limit s0 any per /24,/56 1pps
	answers '["10.0.0.0/24"]' '[.sources[].address]' stats s0 10.0.0.0/24
}

@test "a ban shows its time left, and unban lifts it" {
	weir limit s0 any 1/day burst 2 ban 2h
	count server seen 'udp dport 9'
	send --count 3
	counted_in_all 3
	says $'RETRY BAN\n192.0.2.2 #1 2 200B 1 100B' squeezed weir stats s0
	says '1 ban so far' weir stats s0
	between "$(stats s0 '.sources[0].ban_left_ms' 192.0.2.2)" 7100000 7200100
	answers '[true,1]' '[.changed, .lifted]' unban s0 192.0.2.0/24 --dry-run
	prints 'lifted    1 ban on 192.0.2.2' weir unban s0 192.0.2.2
	prints '192.0.2.2 is not banned' weir unban s0 192.0.2.2
	answers false .changed unban s0 192.0.2.2
	send --count 1
	arrived server seen 3
}

@test "overflow and malformed packets are counted" {
	weir attach s0 sources 16
	weir limit s0 any 1/day burst 5
	send --from 10.0.0.1 --sources 100 --count 100
	send --tags 12 --count 2
	counted_in_all 102
	answers '[2,100]' '[.malformed_packets, .overflow_packets + .table.used]' stats s0
	says 'packets overflowed' weir stats s0
	says '2 malformed packets dropped' weir stats s0
}
