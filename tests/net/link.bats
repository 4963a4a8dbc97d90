#!/usr/bin/env bats
# bats file_tags=each-hook,native
# What keeps a link up gets through any policy, but is no way round one.

load harness

setup() {
	make_pair
	attach s0
}

resolves() {
	on client ping -c 1 -W 0.1 "$1" >/dev/null
	contains "$(on client ip neighbour show "$1")" "lladdr $MAC"
}

@test "ARP and neighbour discovery work both ways under a block of everything and a flood" {
	add_ipv6
	on client ip neighbour delete 192.0.2.1 dev c0
	weir --force block s0 any
	weir --force block s0 to any
	count server flood 'udp dport 9' pings 'icmp type echo-request' pings 'icmpv6 type echo-request'
	spawn client "$TRAFFIC" send c0 --rate 5000
	spawn client "$TRAFFIC" send c0 --rate 5000 --from 2001:db8::2
	eventually resolves 192.0.2.1
	eventually resolves 2001:db8::1
	stop $!
	arrived server flood 0
	arrived server pings 0
	between "$(stats s0 .dropped.packets)" 10 '1 << 62'
}

counted_arp() {
	contains "$(on server nft list table arp seen)" "packets $1 "
}

@test "ARP is never limited" {
	weir limit s0 any 1/day burst 1
	on server nft 'table arp seen { chain in { type filter hook input priority 0; counter; }; }'
	send --arp --count 200
	eventually counted_arp 200
}

# has_allowance OPTION...: a few such packets pass a block, and a flood of them does not.
has_allowance() {
	weir --force block s0 any
	passes 3 --count 3 "$@"
	send --count 20000 "$@"
	between "$(counted server arrivals)" 4 5000
}

@test "DHCP has a small allowance" {
	has_allowance --from 0.0.0.0 --to 255.255.255.255 --sport 68 --dport 67 --size 342
}

@test "DHCPv6 has a small allowance" {
	has_allowance --from fe80::2 --to fe80::1 --sport 547 --dport 546
}

@test "neighbour discovery has a small allowance, and none if it came through a router" {
	weir --force block s0 any
	passes 0 --from fe80::2 --to fe80::1 --icmp 135 --ttl 254 --count 3
	has_allowance --from fe80::2 --to fe80::1 --icmp 135 --ttl 255
}
