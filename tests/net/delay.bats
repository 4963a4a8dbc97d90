#!/usr/bin/env bats
# The shaper: `delay` rules, and the queues that weir sets up for them.

load harness
load hooks
load delay

shaping_pair() {
	make_pair
	need_qdisc fq
	CLEAN=$(footprint)
	SEEN=$BATS_TEST_TMPDIR/seen
}

shaping_gateway() {
	make_gateway
	need_qdisc fq
	SEEN=$BATS_TEST_TMPDIR/seen
}

# paced HOST DEV COMMAND...: of the burst that COMMAND sends, ten arrive there 100 ms apart.
paced() {
	watch_arrivals "$1" "$2" "$SEEN" --count 10 --seconds 10
	"${@:3}"
	wait $!
	equal "$(wc -l <"$SEEN")" 10
	between "$(gaps "$SEEN" | percentile 50)" 95 105
	between "$(span "$SEEN")" 850 1000
}

reply() {
	send_from server "${DEV:-s0}" --from 192.0.2.1 --to 192.0.2.2 "$@"
}

# burst HOST ADDRESS: ten datagrams from a socket, for devices that take no crafted frames.
burst() {
	on "$1" bash -c "for _ in {1..10}; do echo >/dev/udp/$2/9; done"
}

# bats test_tags=native
@test "where the kernel has no fq, the rule is refused with that cause" {
	make_pair
	! on client tc qdisc add dev lo root fq 2>/dev/null || skip 'this kernel has fq'
	refuses 'no fq qdisc' limit s0 any 10pps delay
	refuses 'no fq qdisc' --dry-run limit s0 to any 10pps delay
	on server tc qdisc add dev s0 root htb
	refuses 'no fq qdisc' limit s0 any 10pps delay
}

# bats test_tags=each-hook,timed
@test "a burst comes in evenly spaced, while drop rules keep their hook" {
	shaping_pair
	attach s0
	weir block s0 198.51.100.1
	weir limit s0 192.0.2.2 10pps delay 2s
	paced server s0 send --count 10
	prints 9 stats s0 .delayed.packets
	passes 0 --from 198.51.100.1 --count 3
	if [[ $HOOK == xdp ]]; then
		contains "$(on server ethtool -S s0)" 'xdp_drops: 3'
	fi
}

# bats test_tags=timed
@test "a burst goes out evenly spaced, and what would wait too long is dropped uncharged" {
	shaping_pair
	weir limit s0 to any 10pps delay 2s
	count client all 'udp dport 9'
	reply --count 30
	arrived client all 21
	prints 9 stats s0 .dropped.packets
	weir limit s0 to any 10pps delay 3s
	watch_arrivals client c0 "$SEEN" --count 2 --seconds 10
	reply --count 2
	wait $!
	between "$(span "$SEEN")" 50 200
}

# bats test_tags=timed,oldest
@test "a total in bits paces all its sources together" {
	shaping_pair
	weir limit s0 198.51.100.0/24 total 80kbit delay 2s
	paced server s0 send --from 198.51.100.1 --sources 10 --count 10 --size 1000
}

# bats test_tags=timed,oldest
@test "ECN-capable packets get CE before any is dropped" {
	shaping_pair
	weir limit s0 any 10pps delay 1s
	paced server s0 send --count 10 --tos 2
	equal "$(awk 'NR <= 3 || NR > 6 { printf "%s", $5 }' "$SEEN")" 2223333
}

# bats test_tags=oldest
@test "one flow can have more waiting than fq allows by default" {
	shaping_pair
	weir limit s0 any 10pps delay
	weir limit s0 any 500pps delay 2s
	count server all 'udp dport 9'
	send --count 600
	arrived server all 600
}

# bats test_tags=oldest
@test "the queues go with the last delay rule, and with detach" {
	shaping_pair
	both=$(policy both 'limit any 1mbit delay name up' 'limit to any 1mbit delay name down')
	weir apply s0 "$both"
	weir remove s0 name up
	[[ $(footprint) != *weir-* ]]
	contains "$(footprint)" 'qdisc fq'
	weir remove s0 name down
	[[ $(footprint) != *'qdisc fq'* ]]
	weir apply s0 "$both"
	weir detach s0
	prints "$CLEAN" footprint
}

# bats test_tags=timed,oldest
@test "a configured qdisc is never replaced, and one that replaces weir's is reported" {
	shaping_pair
	on server tc qdisc add dev s0 root handle 1: htb
	refuses 'tc qdisc del dev s0 root' limit s0 to any 10pps delay 2s
	on server tc qdisc delete dev s0 root
	weir limit s0 to any 10pps delay 2s
	on server tc qdisc replace dev s0 root handle 1: htb
	reports s0 'not enforced'
	on server tc qdisc delete dev s0 root
	weir attach s0
	paced client c0 reply --count 10
	on server tc qdisc replace dev s0 root handle 1: htb
	weir detach s0
	contains "$(footprint)" 'htb 1:'
}

# bats test_tags=timed,oldest
@test "the IFB is made again when lost, and goes once its device has gone" {
	shaping_pair
	weir limit s0 any 10pps delay 2s
	on server ip link delete "weir-$(on server cat /sys/class/net/s0/ifindex)"
	reports s0 IFB
	weir attach s0
	paced server s0 send --count 10
	on server ip link delete s0
	run weir detach s0
	[[ $(footprint) != *weir-* ]]
}

# bats test_tags=timed,oldest
@test "a foreign filter at the first priority does not let packets skip their delay" {
	shaping_pair
	foreign_filter 1
	weir block s0 198.51.100.1
	weir limit s0 any 10pps delay 2s
	paced server s0 send --count 10
	weir show s0
}

@test "a tcx program that would let packets skip their delay is refused" {
	has_tcx || skip 'this kernel has no tcx'
	shaping_pair
	foreign_tcx
	refuses 'would run ahead' limit s0 any 10pps delay
}

# bats test_tags=timed
@test "a multiqueue device has fq on every queue, in use or not" {
	QUEUES=4 shaping_pair
	on server ethtool -L s0 tx 2
	weir limit s0 to any 10pps delay 2s
	on server ethtool -L s0 tx 4
	equal "$(footprint | grep -c '^qdisc fq ')" 4
	paced client c0 burst server 192.0.2.2
	on server tc qdisc replace dev s0 parent 7765:3 pfifo
	reports s0 'not enforced'
	on server tc qdisc delete dev s0 parent 7765:3
	weir attach s0
	weir detach s0
	prints "$CLEAN" footprint
}

# paced_both_ways DEV: on a device of that name at each end.
paced_both_ways() {
	on client ip -batch - <<<"address add 10.9.0.2/24 dev $1"$'\n'"link set $1 up"
	on server ip -batch - <<<"address add 10.9.0.1/24 dev $1"$'\n'"link set $1 up"
	eventually on client ping -c 1 -W 1 10.9.0.1
	weir apply "$1" "$(policy both 'limit '{from,to}' 10.9.0.2 udp 10pps delay 2s')"
	paced server "$1" burst client 10.9.0.1
	paced client "$1" burst server 10.9.0.2
}

# bats test_tags=timed,oldest
@test "an 802.1Q device is shaped both ways" {
	shaping_pair
	on client ip link add vlan7 link c0 type vlan id 7
	on server ip link add vlan7 link s0 type vlan id 7
	paced_both_ways vlan7
}

# wireguard HOST KEY PEER-KEY PEER-ADDRESS
wireguard() {
	on "$1" ip link add wg0 type wireguard
	on "$1" wg set wg0 listen-port 51820 private-key <(echo "$2") \
		peer "$(wg pubkey <<<"$3")" allowed-ips 10.9.0.0/24 endpoint "$4:51820"
}

# bats test_tags=timed
@test "a WireGuard device is shaped both ways" {
	shaping_pair
	keys=("$(wg genkey)" "$(wg genkey)")
	wireguard client "${keys[0]}" "${keys[1]}" 192.0.2.1
	wireguard server "${keys[1]}" "${keys[0]}" 192.0.2.2
	paced_both_ways wg0
}

@test "GRO packets are counted as the frames that they were" {
	make_gateway
	on client ethtool -K c0 tso off gso off
	on client tc qdisc add dev c0 root pfifo
	on gateway ethtool -K lan0 gro on
	on gateway sh -c 'echo 2000000 >/sys/class/net/lan0/gro_flush_timeout'
	serve_iperf
	weir limit lan0 any 10gbit
	count gateway merged 'meta length > 1500'
	goodput --bytes 2M
	counts_agree() {
		contains "$(on client tc -statistics qdisc show dev c0)" \
			"$(stats lan0 '"Sent \(.passed.bytes) bytes \(.passed.packets) pkt"' || echo failed)"
	}
	eventually counts_agree
	(($(counted gateway merged) > 0))
}

# fills_rate IPERF3-OPTION...
fills_rate() {
	shaping_gateway
	weir apply lan0 "$(policy both 'limit '{from,to}' 10.8.0.2 20mbit delay')"
	serve_iperf
	between "$(loaded_goodput "$SEEN" --omit 1 --time 3 "$@")" 18000 20600
	between "$(round_trips "$SEEN" | percentile 90)" 0 60000
}

# bats test_tags=timed
@test "one TCP flow up fills its rate, with a bounded queue" {
	fills_rate
}

# bats test_tags=timed
@test "one TCP flow down fills its rate, with a bounded queue" {
	fills_rate --reverse
}

# bats test_tags=timed,oldest
@test "32 TCP flows up fill their rate, with a bounded queue" {
	fills_rate --parallel 32 --length 8k
}

# bats test_tags=timed,oldest
@test "32 TCP flows down fill their rate, with a bounded queue" {
	fills_rate --parallel 32 --length 8k --reverse
}

# bats test_tags=timed
@test "200 forwarded sources each get their own rate, and one with no limit does not wait" {
	shaping_gateway
	for n in {1..200}; do
		echo "limit 10.8.1.$n $((4 + n % 5))pps delay 1s"
	done >"$BATS_TEST_TMPDIR/many.conf"
	weir apply lan0 "$BATS_TEST_TMPDIR/many.conf"
	watch_arrivals server s0 "$SEEN" --seconds 5
	watcher=$!
	spawn client "$TRAFFIC" send c0 --from 10.8.1.1 --sources 200 --rate 2400 --seconds 4 >/dev/null
	on client ping -c 40 -i 0.05 192.0.2.1 >"$SEEN.pings"
	wait "$watcher"
	fair=$(awk '!seen[$2]++ { first[$2] = $1 } { last[$2] = $1 }
		END {
			for (source in seen) {
				split(source, byte, ".")
				share = (seen[source] - 1) / (last[source] - first[source]) / (4 + byte[4] % 5)
				fair += share > 0.95 && share < 1.05
			}
			print fair
		}' "$SEEN")
	equal "$fair" 200
	between "$(round_trips "$SEEN.pings" | percentile 90)" 0 10000
}
