#!/usr/bin/env bats
# bats file_tags=native
# top's figures, through its snapshots.

load harness

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make_pair
	attach s0
}

# listed OPTION...: the first column of one snapshot.
listed() {
	weir top s0 --count 1 --interval 10ms "$@" | sed '1,/^SOURCE/d' | cut -d' ' -f1 | xargs
}

# bats test_tags=each-hook,native,timed
@test "rates are those of the traffic" {
	weir limit s0 any 200pps
	weir block s0 203.0.113.0/24
	for flow in '198.51.100.1 1000' '198.51.100.2 100' '203.0.113.9 500'; do
		spawn client "$TRAFFIC" send c0 --from "${flow% *}" --rate "${flow#* }" --seconds 20
	done
	eventually prints true stats s0 '.sources[0].dropped.packets > 100'
	weir top s0 --json --count 1 --interval 2s >snapshot

	figure() {
		jq "$1 | round" snapshot
	}
	prints '["198.51.100.1",null,"198.51.100.2"]' jq -c '.sources | map(.address)' snapshot
	between "$(figure '.sources[0].offered.packets_per_s')" 800 1200
	between "$(figure '.sources[0].passed.bytes_per_s')" 16000 24000
	between "$(figure '.sources[1].offered.packets_per_s')" 400 600
	between "$(figure '.sources[2].passed.packets_per_s')" 80 120
	between "$(figure .in.dropped.packets_per_s)" 1040 1560
}

@test "snapshots are plain text, sorted and filtered as asked" {
	weir limit s0 any 1/day burst 10
	weir limit s0 198.51.100.3 1/day burst 10 ban 1h name ssh
	send --from 198.51.100.1 --count 4
	send --from 198.51.100.2 --count 30
	send --from 198.51.100.3 --count 12
	send --from 2001:db8:7::1 --count 7
	run weir top s0 --count 2 --interval 10ms
	prints 2 grep -c '^SOURCE' <<<"$output"
	[[ $output != *$'\e'* ]]
	grep -E '^198.51.100.1 +0pps +0pps +0 +60% +- +any 1/day burst 10 drop$' <<<"$output"
	grep -E '^198.51.100.3 +0pps +0pps +2 +0% +(1h|59min[0-9]+s) +ssh$' <<<"$output"

	prints 198.51.100.2 listed --sort drops --rows 1
	prints 198.51.100.3 listed --sort ban --rows 1
	prints '198.51.100.1 198.51.100.2 198.51.100.3 2001:db8:7::/64' listed --sort address
	prints '198.51.100.2 198.51.100.3' listed --filter 198.51.100.2/31
	prints 2001:db8:7::/64 listed --filter 2001:db8:7::99
	prints 2001:db8:7::/64 listed --filter db8
	prints 198.51.100.3 listed --filter SSH
	prints '' listed --filter nothing
}

@test "the worst are found among many" {
	weir limit s0 any 1/day burst 2
	send --from 10.0.0.0 --sources 5000 --count 15000
	send --from 10.0.7.7 --count 2
	send --from 10.0.9.9 --count 1
	prints '10.0.7.7 10.0.9.9 10.0.0.0 10.0.0.1' listed --sort drops --rows 4
}

@test "top follows apply, and says when weir is detached" {
	weir limit s0 any 1/day name old
	send --count 1
	spawn server "$WEIR" top s0 --interval 50ms >out 2>err
	local top=$! status=0
	eventually grep -q ' old$' out
	weir apply s0 - <<<'limit any udp 1/day name new'
	send --count 1
	eventually grep -q ' new$' out
	weir detach s0
	wait "$top" || status=$?
	equal "$status $(<err)" '1 weir: s0: weir is no longer attached'
}

@test "top shows a fault that comes while it runs, until it is mended" {
	weir limit s0 to any 1/day
	spawn server "$WEIR" top s0 --interval 50ms --json >out
	latest_fault() {
		tail -n 1 out | jq -r '.fault // "none"'
	}
	eventually prints none latest_fault
	on server tc filter delete dev s0 egress
	eventually grep -q 'egress program is missing' out
	weir attach s0
	eventually prints none latest_fault
}

@test "bad options are refused" {
	for option in --sort=size --count=0 --count=-1 --rows=x --interval=0s --interval=5; do
		run weir top s0 "$option"
		equal "$status ${#lines[@]}" '2 1'
	done
	run weir top lo
	equal "$status" 1
}
