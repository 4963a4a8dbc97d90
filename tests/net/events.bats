#!/usr/bin/env bats
# events: what is logged, what is rationed, and what it outlasts.

load harness

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make_pair
}

# listen [OPTION...]: to the file `log`, with the process ID in $LISTENER.
listen() {
	spawn server "$WEIR" events s0 "$@" >log
	LISTENER=$!
	eventually grep -q listening log
}

# logged EVENT JQ-FILTER: applied to the array of such events.
logged() {
	jq -rs "map(select(.event == \"$1\")) | $2" log
}

# bats test_tags=each-hook
@test "a source that exceeds gives one line, however much it sends, and a polite one none" {
	attach s0
	weir limit s0 any 1/min burst 10
	send --from 198.51.100.9 --count 20
	listen
	send --from 198.51.100.1 --count 10
	send --from 198.51.100.2 --count 500
	eventually grep -q exceeded log
	stop "$LISTENER"
	prints $'s0 listening\ns0 exceeded 198.51.100.2 limit in from any 1/min burst 10 drop' \
		cut -d' ' -f2- log
	between $((EPOCHSECONDS - $(date -d "$(tail -1 log | cut -d' ' -f1)" +%s))) 0 60
}

# bats test_tags=native
@test "a ban is an event, with its length" {
	attach s0
	weir limit s0 any 1/min burst 2 ban 10min
	listen --json
	send --from 2001:db8:7::1 --count 50
	eventually prints '2001:db8:7::/64 600000' logged banned '.[] | "\(.address) \(.ban_ms)"'
}

# bats test_tags=native
@test "a full table is an event, but not one for each source" {
	attach s0 sources 16
	weir limit s0 any 1/min
	listen --json
	send --from 10.0.0.0 --sources 200 --count 200
	eventually grep -q table-full log
	stop "$LISTENER"
	between "$(logged table-full length)" 1 5
}

# bats test_tags=each-hook,native
@test "a flood of offenders cannot flood the log, and what is left out is counted" {
	attach s0
	weir limit s0 any 1/day burst 1
	send --from 11.0.0.0 --sources 1000 --count 2000
	listen --json
	send --from 10.0.0.0 --sources 3000 --count 6000
	stop "$LISTENER"
	local lines
	lines=$(logged exceeded length)
	between "$lines" 0 1500
	prints $((3000 - lines)) logged lost '.[-1].total'
}

# bats test_tags=native
@test "events follow apply, a change of hook and a new table, and end at detach" {
	attach s0
	weir limit s0 any 1/min
	listen --json
	local step=0
	for settings in "mode $HOOK" 'mode xdp' 'mode tc sources 1024'; do
		step=$((step + 1))
		weir apply s0 - <<<"attach $settings"$'\n'"limit any dport $step 1/min name step-$step"
		eventually prints "$step" logged changed length
		send --dport "$step" --count 9
		eventually prints "step-$step" logged exceeded '.[-1].rule | split(" ")[-1]'
	done
	weir detach s0
	wait "$LISTENER"
	prints 1 logged detached length
}

# bats test_tags=native
@test "events end when the device is deleted, even under a new name" {
	attach s0
	listen --json
	on server ip -batch - <<<$'link set s0 down\nlink set s0 name s1'
	weir limit s1 any 1pps
	eventually prints s1 logged changed '.[0].interface'
	on server ip link delete s1
	wait "$LISTENER"
	prints 1 logged detached length
}

# bats test_tags=native
@test "a second listener is refused, and takes nothing from the first" {
	attach s0
	weir limit s0 any 1/min
	listen --json
	run weir events s0
	equal "$status" 1
	contains "$output" 'another "weir events"'
	send --count 9
	eventually prints 1 logged exceeded length
	stop "$LISTENER"
	listen
}
