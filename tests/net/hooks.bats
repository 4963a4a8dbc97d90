#!/usr/bin/env bats
# Which hooks weir takes, on which devices, and that it leaves them as it found them.

load harness
load hooks

TEN=(192.0.2.2 1/day burst 10)

setup() {
	make_pair
}

# bats test_tags=native
@test "auto takes tc on a veth, says why, and detach leaves no trace" {
	before=$(footprint)
	weir limit s0 "${TEN[@]}"
	prints in hooks s0
	contains "$(weir show s0)" 'virtual device'
	passes 10 --count 13
	weir detach s0
	prints "$before" footprint
	passes 13 --count 13
}

# bats test_tags=native
@test "programs come and go with the rules that need them" {
	before=$(footprint)
	weir attach s0 mode xdp
	prints xdp hooks s0
	weir limit s0 any 1pps mark 5 name marks
	prints 'xdp in' hooks s0
	weir limit s0 to any 1pps name replies
	prints 'xdp in out' hooks s0
	weir remove s0 name marks
	prints 'xdp out' hooks s0
	weir remove s0 name replies
	prints xdp hooks s0
	[[ $(footprint) != *clsact* ]]
	weir detach s0
	prints "$before" footprint
}

# bats test_tags=native
@test "moving between hooks under a flood charges each packet once" {
	weir attach s0 mode xdp
	weir limit s0 192.0.2.2 1/day burst 100
	count server all 'udp dport 9'
	spawn client "$TRAFFIC" send c0 --rate 5000 >/dev/null
	arrived server all 100
	for mode in tc xdp tc xdp; do
		weir attach s0 mode "$mode"
		prints "${mode/tc/in}" hooks s0
	done
	stop $!
	prints 100 counted server all
	prints 100 stats s0 .passed.packets
}

# bats test_tags=native
@test "a command that changes nothing leaves the programs alone" {
	weir limit s0 "${TEN[@]}"
	before=$(footprint)
	contains "$(weir --json attach s0 | jq -c)" '"changed":false'
	weir limit s0 "${TEN[@]}"
	weir --dry-run limit s0 to any 5pps
	weir --dry-run detach s0
	prints "$before" footprint
}

# bats test_tags=oldest
@test "auto takes native XDP where the driver has it" {
	need_link bond
	on server ip -batch - <<-END
		link add bond0 type bond mode active-backup
		link set s0 down
		link set s0 master bond0
		link set bond0 up
	END
	eventually is_up server bond0
	eventually is_up client c0
	weir limit bond0 "${TEN[@]}"
	prints xdp hooks bond0
	passes 10 --count 13
}

# bats test_tags=oldest
@test "auto falls back to tc, never to generic XDP, when the driver refuses" {
	need_link bond
	on server ip -batch - <<-END
		link add bond0 type bond mode active-backup
		link add member0 type dummy
		link set member0 master bond0
	END
	refuses 'use "mode tc"' attach bond0 mode xdp
	weir limit bond0 any 1pps mark 1
	prints in hooks bond0
	contains "$(weir show bond0)" 'driver refused'
}

# bats test_tags=native
@test "XDP that cannot be had is refused, and the old policy stays" {
	on server ip link add bridge0 type bridge
	weir limit bridge0 "${TEN[@]}"
	refuses 'the driver refuses native XDP' attach bridge0 mode xdp
	refuses 'Ethernet' attach lo mode xdp
}

# bats test_tags=native
@test "an unknown device, no privileges and an old kernel are each named" {
	refuses 'nope0: no such interface' limit nope0 any 1pps
	refuses 'no such interface' detach "$(printf 'x%.0s' {1..200})"
	UNDER='setpriv --bounding-set=-all --inh-caps=-all' refuses sudo limit s0 any 1pps
	UNDER='setarch --uname-2.6' refuses '6.1 or later' limit s0 any 1pps
}

# bats test_tags=oldest
@test "a link type that weir cannot read is refused" {
	need_link gre
	on server ip link add tunnel0 type gre local 192.0.2.1 remote 192.0.2.2
	refuses 'neither Ethernet nor plain IP' limit tunnel0 any 1pps
}

# limits_tunnel TYPE CLIENT SERVER [OPTION...]
limits_tunnel() {
	on client ip link add tunnel0 type "$1" local "$2" remote "$3" "${@:4}"
	on server ip link add tunnel0 type "$1" local "$3" remote "$2" "${@:4}"
	on client ip -batch - <<<$'address add 10.9.0.2/24 dev tunnel0\nlink set tunnel0 up'
	on server ip -batch - <<<$'address add 10.9.0.1/24 dev tunnel0\nlink set tunnel0 up'
	eventually on client ping -c 1 -W 1 10.9.0.1
	weir apply tunnel0 "$(policy both 'limit 10.9.0.2 1/day burst 5' 'limit to 10.9.0.2 1/day burst 3')"
	count server in 'ip saddr 10.9.0.2'
	count client out 'ip saddr 10.9.0.1'
	on client ping -c 8 -l 8 -W 0.2 10.9.0.1
	arrived server in 5
	arrived client out 3
}

# bats test_tags=oldest
@test "an ipip tunnel is limited by its inner addresses" {
	need_link ipip
	limits_tunnel ipip 192.0.2.2 192.0.2.1
}

# bats test_tags=oldest
@test "a sit tunnel is limited by its inner addresses" {
	need_link sit
	limits_tunnel sit 192.0.2.2 192.0.2.1 mode any
}

# bats test_tags=oldest
@test "an ip6tnl tunnel is limited by its inner addresses" {
	need_link ip6tnl
	add_ipv6
	limits_tunnel ip6tnl 2001:db8::2 2001:db8::1 mode any
}

# bats test_tags=each-hook,native
@test "a renamed device keeps its policy, under either kind of name" {
	attach s0
	weir limit s0 "${TEN[@]}"
	passes 4 --count 4
	on server ip -batch - <<-END
		link set s0 down
		link set s0 name wan0
		link property add dev wan0 altname a-name-longer-than-sixteen-bytes
		link set wan0 up
	END
	eventually is_up client c0
	passes 6 --count 13
	prints 7 stats a-name-longer-than-sixteen-bytes .dropped.packets
	weir detach wan0
	prints '' hooks wan0
}

# bats test_tags=each-hook,native
@test "the MTU can be raised while attached" {
	attach s0
	weir limit s0 "${TEN[@]}"
	on server ip link set s0 mtu 9000
	on client ip link set c0 mtu 9000
	passes 4 --count 4 --size 9014
	weir limit s0 192.0.2.99 1pps
	passes 6 --count 13 --size 9014
}

# bats test_tags=native
@test "devices of one name in two namespaces have nothing in common" {
	on client ip link add s0 type veth peer spare0
	weir limit s0 "${TEN[@]}"
	on client "$WEIR" block s0 192.0.2.2
	passes 10 --count 13
	on client "$WEIR" detach s0
	passes 0 --count 1
}

# bats test_tags=native
@test "a device that moves to another namespace reports the programs that it lost" {
	weir apply s0 "$(policy split 'attach mode xdp' 'limit any 1pps mark 1')"
	add_host elsewhere
	on server ip link set s0 netns "$NETNS-elsewhere"
	export WEIR_HOST=elsewhere
	reports s0 'tc ingress program is missing'
	weir attach s0
	prints 'xdp in' hooks s0
}

# bats test_tags=native
@test "a time namespace changes neither tokens nor retry-after" {
	weir() { on server unshare --time --fork --monotonic 900000 --boottime 900000 "$WEIR" "$@"; }
	weir limit s0 192.0.2.2 1/hour burst 10
	passes 10 --count 13
	between "$(stats s0 '.sources[0].retry_after_ms' all)" 3500000 3600000
	weir limit s0 192.0.2.2 2/hour burst 10
	passes 0 --count 3
	between "$(stats s0 '.sources[0].retry_after_ms' all)" 1700000 1800000
}
