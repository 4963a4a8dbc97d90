#!/usr/bin/env bats
# apply, save and check.

load cli

setup() {
	enter_scratch
	make_pair
	mkdir etc
	echo 203.0.113.0/24 >etc/drop.txt
	cat >etc/policy <<-END
		attach mode tc sources 1024
		limit any 100mbit  # the default
		limit any udp dport 27015-27030 150pps
		limit any tcp syn dport 22 10/min burst 20 ban 10min
		limit any udp dport 53 per /24,/56 100pps monitor
		limit in to 192.0.2.0/24 6/3s stepped mark 4/0xc
		limit 100.64.0.9,2001:db8:9::/56 total 100mbit dscp cs1 name "plan 9"
		block @drop.txt
		allow 198.51.100.4
	END
}

@test "apply attaches, and reports what it added, changed, removed and kept" {
	says 'attached  s0' weir apply s0 - <<<$'block 10.0.0.1\nblock 10.0.0.2\nlimit any 20pps'
	printf 'limit any 40pps\nallow 10.0.0.3\nblock 10.0.0.1\n' >next
	answers '[true,{"added":1,"changed":1,"removed":1,"kept":1},["changed","added","removed"]]' \
		'[.changed, .counts, [.changes[].change]]' apply s0 next --dry-run
	prints 'added     allow in from 10.0.0.3
changed   limit in from any 40pps burst 10 drop
was       limit in from any 20pps burst 5 drop
removed   block in from 10.0.0.2
1 added, 1 changed, 1 removed, 1 kept' weir apply s0 next
}

@test "save then apply changes nothing, and rebuilds the policy after a detach" {
	weir apply s0 etc/policy
	weir save s0 >saved
	contains "$(<saved)" "@$PWD/etc/drop.txt"
	prints '0 added, 0 changed, 0 removed, 8 kept' weir apply s0 saved
	answers false .changed apply s0 - < <(tac saved)
	answers "$(rules)" '.rules[].rule' save s0
	weir detach s0
	weir apply s0 saved
	prints "$(<saved)" weir save s0
}

@test "settings that the file leaves out stay" {
	weir attach s0 mode xdp sources 512
	answers '{"mode":"xdp","sources":512}' .settings apply s0 - <<<'limit any 1pps'
	answers '[true,{"mode":"xdp","sources":64}]' '[.changed, .settings]' apply s0 - \
		<<<$'attach sources 64\nlimit any 1pps'
	answers 64 .table.size show s0
}

@test "apply reads a list again" {
	weir apply s0 etc/policy
	echo 10.0.0.1 >>etc/drop.txt
	answers '["changed",2]' '.changes[] | [.change, .lists[0].prefixes]' apply s0 etc/policy
	count server seen 'udp dport 9'
	send --from 10.0.0.1 --sources 2 --count 2
	arrived server seen 1
}

@test "an error gives file, line and cause, and the old policy stays" {
	weir apply s0 etc/policy
	before=$(weir save s0)
	printf 'limit any 1pps\n\nlimit 10.0.0.1 10mbps\n' >rate
	printf 'limit 10.0.0.1,10.0.0.2 1pps\nlimit 10.0.0.2 2pps\n' >clash
	echo oops >>etc/drop.txt
	for command in check 'apply s0'; do
		read -ra words <<<"$command"
		refuses 2 'rate:3: "10mbps"' weir "${words[@]}" rate
		refuses 2 'line 2' weir "${words[@]}" clash
		refuses 2 'drop.txt:2: ' weir "${words[@]}" etc/policy
	done
	refuses 2 'clash: ' unprivileged apply s0 clash
	prints "$before" weir save s0
}

@test "check needs no privileges, and notes what apply would stumble on" {
	prints 'etc/policy: valid, 8 rules' unprivileged check etc/policy
	answers '[true,8,false]' '[.valid, .rule_count, .needs_force]' check etc/policy
	echo 'block 198.51.100.4' >>etc/policy
	says 'idle      block in from 198.51.100.4' unprivileged check etc/policy
	: >etc/drop.txt
	says 'needs --force' unprivileged check etc/policy
	answers true .needs_force check /dev/null
}

@test "a large policy is reported briefly, and whole in JSON" {
	seq 0 2999 | awk '{ printf "limit 10.0.%d.%d 1/day burst 1\n", $1 / 256, $1 % 256 }' >large
	answers 3000 '.changes | length' apply s0 large --dry-run
	run -0 weir apply s0 large
	equal "${#lines[@]}" 23
	contains "$output" $'added     and 2,980 more\n3,000 added'
	send --from 10.0.9.9 --count 3
	eventually answers '[3000,2]' '[(.rules | length), .dropped.packets]' stats s0
	run -0 squeezed weir stats s0
	contains "$output" '#2314 1 100B 2 200B limit in from 10.0.9.9 '
	contains "$output" 'and 2,980 quieter rules'
	prints 3000 grep -c '^#' < <(weir stats s0 all)
}

@test "a report that nobody reads holds up no other command" {
	for n in {1..20}; do
		seq -f "limit 10.0.$n.%g 1pps" 250
	done >many
	mkfifo report
	weir --json apply s0 many >report 3>&- &
	writer=$!
	{
		read -rN 1 first
		on server timeout 20 "$WEIR" block s0 10.9.9.9
		prints 5000 jq .counts.added <<<"$first$(cat)"
	} <report
	wait "$writer"
	answers 5001 '.rules | length' save s0
}
