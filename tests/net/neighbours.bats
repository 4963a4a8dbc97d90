#!/usr/bin/env bats
# Other software on the same hooks: weir never replaces it, and is never quietly bypassed by it.

load harness
load hooks

TEN=(192.0.2.2 1/day burst 10)

setup() {
	make_pair
	count server foreign 'meta mark 77'
}

# coexists N: weir limits, the foreign program has then marked N packets, and detach spares it.
coexists() {
	local before
	before=$(footprint)
	weir limit s0 "${TEN[@]}"
	passes 10 --count 13
	prints "$1" counted server foreign
	weir show s0
	weir detach s0
	prints "$before" footprint
	passes 13 --count 13
}

# bats test_tags=native
@test "a foreign XDP program stays, native or generic" {
	for mode in xdpdrv xdpgeneric; do
		foreign_xdp "$mode"
		refuses 'another program holds the XDP hook' attach s0 mode xdp
		coexists 0
		on server ip link set s0 "$mode" off
	done
}

# bats test_tags=each-hook,native
@test "a later filter sees the packets that pass, and keeps its clsact" {
	attach s0
	weir limit s0 "${TEN[@]}"
	foreign_filter 10
	passes 10 --count 13
	prints 10 counted server foreign
	weir detach s0
	passes 13 --count 13
	prints 23 counted server foreign
}

# bats test_tags=native
@test "weir gets ahead of a BPF filter at the first priority" {
	foreign_filter 1
	coexists 10
}

# bats test_tags=native
@test "an empty clsact that weir did not make stays" {
	on server tc qdisc add dev s0 clsact
	coexists 0
}

# bats test_tags=native
@test "a filter in another chain keeps weir's clsact in use" {
	weir limit s0 "${TEN[@]}"
	on server tc filter add dev s0 ingress chain 5 priority 1 u32 match u32 0 0
	weir show s0
	weir detach s0
	contains "$(footprint)" 'chain 5'
}

# bats test_tags=native
@test "a filter that gets ahead later is reported, and overtaken by the next command" {
	weir limit s0 "${TEN[@]}"
	passes 4 --count 4
	foreign_filter 1
	reports s0 'priority 1 has got ahead'
	weir attach s0
	passes 6 --count 13
	prints 6 counted server foreign
	weir show s0
}

@test "with tcx, weir gets ahead of a filter that holds the first priority" {
	has_tcx || skip 'this kernel has no tcx'
	exclusive_filter 1
	coexists 0
}

@test "without tcx, such a filter is refused unless forced" {
	! has_tcx || skip 'this kernel has tcx'
	exclusive_filter 1
	refuses 'priority 1 would run ahead' limit s0 "${TEN[@]}"
	weir --force limit s0 "${TEN[@]}"
	weir limit s0 192.0.2.99 1pps
	on server tc filter delete dev s0 ingress priority 1
	passes 10 --count 13
}

# bats test_tags=native
@test "weir gets ahead of a tcx program, whichever came first" {
	has_tcx || skip 'this kernel has no tcx'
	weir limit s0 "${TEN[@]}"
	foreign_tcx
	reports s0 'tcx ingress program'
	weir attach s0
	passes 10 --count 13
	prints 10 counted server foreign
	weir detach s0
	[[ $(footprint) != *clsact* ]]
	coexists 20
}

# bats test_tags=native
@test "an ingress qdisc serves for incoming rules" {
	on server tc qdisc add dev s0 ingress
	coexists 0
}

# bats test_tags=native
@test "an ingress qdisc never gets the program for outgoing rules" {
	on server tc qdisc add dev s0 ingress
	if has_tcx; then
		weir limit s0 to 192.0.2.2 1/day burst 2
		count client replies 'udp dport 9'
		send_from server s0 --from 192.0.2.1 --to 192.0.2.2 --count 5
		arrived client replies 2
	else
		refuses 'replace it with clsact' limit s0 to any 1pps
	fi
}

# bats test_tags=native
@test "a foreign egress filter cannot let packets past an outgoing rule" {
	foreign_filter 1 egress
	weir limit s0 to 192.0.2.2 1/day burst 2
	count client replies 'udp dport 9'
	send_from server s0 --from 192.0.2.1 --to 192.0.2.2 --count 5
	arrived client replies 2
}
