#!/usr/bin/env bats
# bats file_tags=native
# The instruments, with no weir in the way.

load harness

@test "crafted frames arrive as described, and the receiver accepts their checksums" {
	make_pair
	add_ipv6
	watch_arrivals server s0 "$BATS_TEST_TMPDIR/seen" --count 4
	send --from 198.51.100.255 --sources 2 --count 2 --size 114 --tos 3
	send --from 2001:db8:1::1 --sources 2 --count 2 --size 214 --tos 40
	wait $!
	prints $'198.51.100.255 192.0.2.1 100 3\n198.51.101.0 192.0.2.1 100 3
2001:db8:1::1 2001:db8::1 200 40\n2001:db8:1:1::1 2001:db8::1 200 40' \
		cut -d' ' -f2- "$BATS_TEST_TMPDIR/seen"
	prints '2 2' reached_udp
}

@test "a flood from every CPU sends exactly its count" {
	QUEUES=$(nproc) make_pair
	count server all 'udp dport 9'
	prints 10001 send --from 10.0.0.0/8 --random --all-cpus --direct --count 10001
	arrived server all 10001
}

@test "a gateway forwards both ways" {
	make_gateway
	on client ping -c 1 -I 10.8.0.3 192.0.2.1
}
