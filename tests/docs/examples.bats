#!/usr/bin/env bats
# Runs the examples in the README and in docs/. docs/testing.md says which lines count.

load ../net/harness

setup() {
	[[ -v WEIR_VM ]] || skip "the examples write to /etc, so they run in the VM"
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
	ln -s "$WEIR" bin/weir
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	chmod +x bin/sudo
	PATH=$PWD/bin:$PATH
}

make_capture() {
	make_pair
	spawn server tcpdump -i s0 -c 100 --immediate-mode -w - >capture 2>tcpdump.log
	eventually grep -q listening tcpdump.log
	send --rate 500 --count 200
	wait $!
}

@test "every example in the README and the docs works" {
	local page broken=0
	make_capture
	for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
		unshare --net "$BATS_TEST_DIRNAME/run-page" "$page" >>ran || broken=1
	done
	equal "$broken" 0
	between "$(wc -l <ran)" 40 1000
}
