#!/usr/bin/env bats
# Runs the examples in the README and in docs/. docs/testing.md says which lines count.

load ../net/harness

setup() {
	[[ -v WEIR_VM ]] || skip "the examples write to /etc, so they run in the VM"
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p bin /etc/weir
	ln -s "$WEIR" bin/weir
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	chmod +x bin/sudo
	PATH=$PWD/bin:$PATH
}

make_devices() {
	local device
	remove_hosts
	make_pair
	for device in eth0 eth1 lan0 wan0 wg0 docker0; do
		echo "link add $device up type veth peer $device-peer"
		echo "link set $device-peer up"
	done | on server ip -batch -
	weir limit eth0 any 1gbit >/dev/null
}

make_capture() {
	make_pair
	spawn server tcpdump -i s0 -c 100 --immediate-mode -w - >capture 2>tcpdump.log
	eventually grep -q listening tcpdump.log
	send --rate 500 --count 200
	wait $!
}

# Makes the lists, policies and captures that a command takes for granted.
provide_files() {
	local word words
	read -ra words <<<"${1%%[#>|]*}"
	for word in "${words[@]}"; do
		case $word in
		@*) [[ -e ${word#@} ]] || echo 203.0.113.0/24 >"${word#@}" ;;
		*.conf) [[ -e $word ]] || echo 'limit any 100pps' >"$word" ;;
		*.pcap | *.pcapng) [[ -e $word ]] || cp capture "$word" ;;
		esac
	done
}

# A command that runs until it is stopped passes if it is still running after a while.
run_example() {
	local limit=60 endless=0
	[[ ! $1 =~ ^weir\ (--json\ )?(top|events|metrics.*--listen) ]] || limit=2 endless=124
	run on server timeout "$limit" bash -o pipefail -c "$1" </dev/null
	((status == 0 || status == endless)) || fail "$1: status $status: $output"
}

run_page() {
	local command commands failures=0
	mapfile -t commands < <(awk -v policies="$PWD" -f "$BATS_TEST_DIRNAME/examples.awk" "$1")
	((${#commands[@]})) || return 0
	make_devices
	for command in "${commands[@]}"; do
		[[ $command != weir* ]] || provide_files "$command"
		run_example "$command" || failures=$((failures + 1))
		examples=$((examples + 1))
	done
	((failures == 0)) || fail "those were in $1"
}

@test "every example in the README and the docs works" {
	local page examples=0 broken=0
	make_capture
	for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
		run_page "$page" || broken=1
	done
	between "$examples" 40 1000
	equal "$broken" 0
}
