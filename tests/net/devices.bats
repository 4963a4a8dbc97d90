#!/usr/bin/env bats
# Packets that are not one Ethernet frame each.

load harness

setup() {
	make_pair
}

@test "a tun device, which has no link header, is limited in both families" {
	on server ip tuntap add tun0 mode tun
	on server ip link set tun0 up
	weir limit tun0 any 1/day burst 10
	through server tun0 server 10 --tun --count 13
	through server tun0 server 10 --tun --count 13 --from 2001:db8::2
	prints '2000 600' stats tun0 '"\(.passed.bytes) \(.dropped.bytes)"'
}

@test "a 64 KB GSO packet passes a 10kb burst, counts as its segments and leaves a debt" {
	weir limit s0 any 8bit burst 10kb
	passes 1 --gso 1000 --size 64054 --count 2
	prints 64040 counted server arrivals bytes
	prints '64 67456 64 67456' stats s0 '[.passed, .dropped | .packets, .bytes] | join(" ")'
	passes 0 --count 1
}

@test "a GSO packet on the way out counts as its segments too" {
	weir limit s0 to any 1/day burst 100
	through server s0 client 1 --gso 1000 --size 64054 --count 2 --from 192.0.2.1 --to 192.0.2.9
	prints '64 67456' stats s0 '"\(.passed.packets) \(.passed.bytes)"'
}

# bats test_tags=each-hook
@test "jumbo frames share a bucket with small ones" {
	on client ip link set c0 mtu 9000
	on server ip link set s0 mtu 9000
	attach s0
	weir limit s0 any 8bit burst 20000b
	passes 2 --size 9000 --count 3
	passes 2 --size 900 --count 3
	prints 19800 stats s0 .passed.bytes
}
