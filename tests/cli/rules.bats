#!/usr/bin/env bats
# attach, detach, limit, allow, block, remove and show.

load cli

setup() {
	enter_scratch
	make_pair
}

RULE='limit in from any 2pps burst 10 drop'

@test "a rule attaches weir, and is echoed in full with the one that it replaces" {
	run -0 weir limit s0 any 2pps burst 10
	contains "${lines[0]}" 'attached  s0 in tc: '
	equal "${lines[1]}" "added     $RULE"
	prints "kept      $RULE" weir limit s0 any 2pps burst 10
	prints "added     limit in from any 100pps burst 25 drop
replaced  $RULE" weir limit s0 any 100pps
	prints 'limit in from any 100pps burst 25 drop' rules
}

@test "JSON says whether a rule changed anything" {
	fields='[.interface, .changed, .hook, .rule, .replaced]'
	answers "[\"s0\",true,\"tc\",\"$RULE\",null]" "$fields" limit s0 any 2pps burst 10
	answers "[\"s0\",false,\"tc\",\"$RULE\",null]" "$fields" limit s0 any 2pps burst 10
	answers "[true,\"$RULE\"]" '[.changed, .replaced]' limit s0 any 3pps
	answers '[true,"allow in from 10.0.0.1"]' '[.changed, .rule]' allow s0 10.0.0.1
	answers '[true,"x"]' '[.changed, .name]' block s0 10.0.0.2 name x
}

@test "a rule that an allow makes idle is noted, whichever comes first" {
	note=$'idle      block in from 10.1.2.3\nowing to  allow in from 10.0.0.0/8'
	weir block s0 10.1.2.3
	says "$note" weir allow s0 10.0.0.0/8
	says "$note" weir block s0 10.1.2.3
	says "$note" weir show s0
	answers 'allow in from 10.0.0.0/8' '.idle[].allowed_by' limit s0 10.9.0.0/16 1pps
	answers '[]' .idle limit s0 any 1pps
	answers '[]' .idle allow s0 172.16.0.1
}

@test "remove takes a saved rule, a match or a name, and a rule that is gone" {
	weir limit s0 any 2pps burst 10
	weir limit s0 any udp dport 53 9pps
	weir block s0 10.0.0.1 name pest
	weir allow s0 10.0.0.2
	read -ra words <<<"$RULE"
	prints "removed   $RULE" weir remove s0 "${words[@]}"
	answers '[true,1]' '[.changed, (.removed | length)]' remove s0 limit any udp dport 53
	answers 'block in from 10.0.0.1 name pest' '.removed[]' remove s0 name pest
	answers '[false,[]]' '[.changed, .removed]' remove s0 name pest
	says 'no such rule' weir remove s0 name pest
	weir remove s0 "$(rules)"
	prints '' rules
}

@test "remove does not attach" {
	answers false .changed remove s0 name pest
	refuses 1 'not attached' weir show s0
}

@test "attach changes the settings that it names, and keeps the rest and the rules" {
	weir limit s0 any 2pps burst 10
	prints 'set       mode auto sources 4096' weir attach s0 sources 4096
	says 'attached  s0 in xdp: ' weir attach s0 mode xdp
	answers '[false,"xdp",{"mode":"xdp","sources":4096}]' '[.changed, .hook, .settings]' attach s0
	says 'kept      s0 in xdp: ' weir attach s0
	prints "$RULE" rules
}

@test "detach says whether there was anything to take away" {
	weir attach s0
	prints 'detached  s0' weir detach s0
	prints 's0: weir was not attached' weir detach s0
	weir attach s0
	answers true .changed detach s0
	answers false .changed detach s0
}

@test "--dry-run reports as the real thing would, and changes nothing" {
	says 'dry run' weir limit s0 any 1pps --dry-run
	refuses 1 'not attached' weir show s0
	weir limit s0 any 2pps burst 10
	before=$(weir save s0)
	echo 'block 10.0.0.1' >policy
	for command in 'limit s0 any 1pps' 'allow s0 any' 'block s0 10.0.0.1' 'remove s0 limit any' \
		'attach s0 mode xdp' 'apply s0 policy' 'detach s0'; do
		read -ra words <<<"$command"
		answers '[true,true]' '[.changed, .dry_run]' --dry-run "${words[@]}"
		prints "$before" weir save s0
	done
}

@test "the IFB of a device that is gone outlasts a dry run, and goes with the next change" {
	need_link ifb
	weir attach s0
	on server ip link add weir-9999 type ifb
	weir limit s0 any 1pps --dry-run
	weir unban s0 10.0.0.1 --dry-run
	weir detach s0 --dry-run
	says weir-9999 on server ip link
	weir limit s0 any 1pps
	run -1 on server ip link show weir-9999
}

@test "show gives the hook and why, the table, and lists by name and size" {
	printf '10.0.0.1\n10.0.0.3\n10.7.0.0/16\n' >drop.txt
	weir limit s0 any 2pps burst 10
	weir block s0 @drop.txt
	send --count 2 --sources 2
	eventually answers '{"used":2,"size":262144}' .table show s0
	run -0 weir show s0
	contains "${lines[0]}" 'attached  s0 in tc: '
	contains "${lines[0]}" 'virtual device'
	equal "${output#*$'\n'}" "settings  mode auto sources 262144
table     2 of 262,144 buckets in use
#1        $RULE
#2        block in from @$PWD/drop.txt (3 prefixes)"
	answers "[null,[{\"path\":\"$PWD/drop.txt\",\"prefixes\":3}]]" '[.fault, .rules[1].lists]' show s0
}

@test "show without a device covers each that has weir" {
	weir attach s0
	answers '["s0"]' '[.interfaces[].interface]' show
	weir limit lo any 2pps burst 10
	answers '["lo","s0"]' '[.interfaces[].interface]' show
	prints "$(weir show lo)"$'\n\n'"$(weir show s0)" weir show
}

@test "show fails when a rule is no longer enforced, and attach mends it" {
	weir attach lo
	weir attach s0 mode xdp
	weir limit s0 any 2pps
	weir limit s0 to any 2pps
	on server ip link set s0 xdpdrv off
	run -1 weir show s0
	contains "$output" 'fault     '
	run -1 --separate-stderr weir show --json
	prints '["null","string"]' jq -c '[.interfaces[].fault | type]' <<<"$output"
	says 'fault     ' weir stats s0
	answers string '.fault | type' stats s0
	says 'renewed   s0 in xdp' weir attach s0
	answers null .fault show s0
}

@test "the rules of another version's attachment show, and its counters say what to do" {
	on server "$ROOT/build/tests/fixtures/other-weir" limit s0 any 2pps burst 10
	says "$RULE" weir show s0
	says 'kept by another version' weir show s0
	prints "$RULE" rules
	refuses 1 '"weir attach s0" takes over' weir stats s0
	refuses 1 '"weir attach s0" takes over' weir unban s0 10.0.0.1
	answers true .changed attach s0
	answers "$RULE" '.rules[].rule' stats s0
}
