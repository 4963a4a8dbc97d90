#!/usr/bin/env bats
# Each mistake gets one line that names it, the right status, and changes nothing.

load cli

setup() {
	enter_scratch
}

# Each line is what the message must hold, a bar, and the command.
MISTAKES='
"300.1.2.3"|limit s0 300.1.2.3 1pps
"2001:db8::g"|block s0 2001:db8::g
192.0.2.0/33|allow s0 192.0.2.0/33
"example.org"|stats s0 example.org
"192.0.2"|unban s0 192.0.2
"0pps"|limit s0 any 0pps
"0mbit"|limit s0 any 0mbit
99999999999999999999999pps|limit s0 any 99999999999999999999999pps
too fast|limit s0 any 900000gbit
100pps|limit s0 any 100
10mbit|limit s0 any 10mbps
rate|limit s0 any
the interface is missing|limit any 100mbit
the interface is missing|block 10.0.0.1 tcp dport 25
burst|limit s0 any 1pps burst
"1000"|limit s0 any 1mbit burst 1000
"10"|limit s0 any 1pps ban 10
"70000"|limit s0 any udp dport 70000 1pps
"quickly"|limit s0 any 1pps quickly
missing.txt|block s0 @missing.txt
missing.conf|apply s0 missing.conf
"turbo"|attach s0 mode turbo
sources|attach s0 sources 0
which rule to remove|remove s0 everything
'

each_mistake() {
	local part command words
	while IFS='|' read -r part command; do
		read -ra words <<<"$command"
		[[ -z $part ]] || refuses 2 "$part" "$1" "${words[@]}"
	done <<<"$MISTAKES"
}

@test "bad input is found without privileges or an interface" {
	each_mistake unprivileged
}

@test "bad input leaves the policy as it was" {
	make_pair
	weir limit s0 any 5pps
	before=$(weir save s0)
	each_mistake weir
	prints "$before" weir save s0
}

SOUND_COMMANDS=('attach DEV' 'detach DEV' 'limit DEV any 1pps' 'allow DEV any' 'block DEV 10.0.0.1'
	'remove DEV name x' 'unban DEV 10.0.0.1' 'show DEV' 'stats DEV' 'save DEV' 'apply DEV policy')

@test "an unknown device is named" {
	make_pair
	echo 'limit any 1pps' >policy
	for command in "${SOUND_COMMANDS[@]}"; do
		read -ra words <<<"${command/DEV/nosuch0}"
		refuses 1 'nosuch0: no such interface' weir "${words[@]}"
	done
	refuses 1 'no such interface' weir show ''
	refuses 1 'no such interface' weir show "$(printf 'x%.0s' {1..5000})"
}

@test "a lack of privileges is named" {
	echo 'limit any 1pps' >policy
	for command in "${SOUND_COMMANDS[@]}" show; do
		read -ra words <<<"${command/DEV/lo}"
		refuses 1 root unprivileged "${words[@]}"
	done
}

@test "a kernel that is too old is named, and nothing is attached" {
	make_pair
	refuses 1 6.1 on server setarch --uname-2.6 "$WEIR" limit s0 any 1pps
	refuses 1 'not attached' weir show s0
}

@test "reading an interface without weir says how to start" {
	make_pair
	for command in 'show s0' show 'stats s0' 'save s0' 'unban s0 10.0.0.1'; do
		read -ra words <<<"$command"
		refuses 1 'start with "weir limit' weir "${words[@]}"
	done
}

# Within 256 MiB. The sanitizers reserve terabytes of addresses, so they watch the resident size.
capped() (
	grep -q __asan_init "$WEIR" || ulimit -v $((256 * 1024))
	ASAN_OPTIONS=${ASAN_OPTIONS-}:hard_rss_limit_mb=256:quarantine_size_mb=16 \
		timeout 30 "$WEIR" "$@"
)

@test "endless and binary policy files are refused within 256 MiB" {
	refuses 2 /dev/zero:1: capped check /dev/zero
	refuses 2 "$WEIR:1:" capped check "$WEIR"
	refuses 2 'longer than' capped check <(yes limit | tr -d '\n')
	refuses 2 lines capped check <(yes '')
	refuses 2 '100000' capped check <(awk 'BEGIN { for (;;) print "limit any 1pps name n" n++ }')
	refuses 2 directory capped check .
}

@test "endless and binary lists are refused within 256 MiB" {
	check_list() {
		echo "block @$1" >policy
		capped check policy
	}
	refuses 2 /dev/zero:1: check_list /dev/zero
	refuses 2 "$WEIR:1:" check_list "$WEIR"
	refuses 2 'longer than' check_list <(yes 1 | tr -d '\n')
	refuses 2 lines check_list <(yes '#')
	refuses 2 '1000000' check_list <(awk 'BEGIN {
		for (;; n++) printf "2001:db8:%x:%x::1\n", n / 65536, n % 65536 }')
}
