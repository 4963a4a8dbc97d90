#!/usr/bin/env bats
# replay: which way each packet was going.
# bats file_tags=native

load harness
load replay

WAYS='.capture.in, .capture.out, .dropped.packets'

# Three clients send 4 packets each and get 6 back. The server speaks first.
server_traffic() {
	for client in 198.51.100.{1..3}; do
		echo "0 6 192.0.2.1 $client out"
		echo "0 4 $client 192.0.2.1"
	done
}

# Three clients each send 4 packets to a server of their own, and get 6 back.
gateway_traffic() {
	for i in 1 2 3; do
		echo "0 4 10.8.0.$i 203.0.113.$i"
		echo "0 6 203.0.113.$i 10.8.0.$i out"
	done
}

@test "a server's replies are not taken for a source" {
	for link in ether raw sll sll2; do
		server_traffic | capture "$link"
		prints '12 18 0' replayed 'limit any 1pps' "$WAYS"
		prints '12 18 3' replayed $'limit any 1pps\nlimit to any 1pps' "$WAYS"
	done
	server_traffic | capture
	prints 192.0.2.1 replayed 'limit any 1pps' '.capture.inferred_local[]'
	contains "$("$WEIR" replay - in.pcap <<<'limit any 1pps')" '192.0.2.1 was taken to be the local'
}

@test "of two hosts, the one that answers is local, unless the user knows better" {
	capture <<<$'0 7 192.0.2.2 192.0.2.1\n0 9 192.0.2.1 192.0.2.2'
	prints '7 9 2' replayed 'limit any 1pps' "$WAYS"
	prints '9 7 4' replayed 'limit any 1pps' "$WAYS" --local 192.0.2.2
}

@test "a one-way capture goes in, or out if the policy has only such rules" {
	capture <<<'0 7 198.51.100.1 10.0.0.1'
	prints '7 0 2' replayed $'limit any 1pps\nlimit 10.0.0.0/8 9pps\nblock 10.0.0.1' "$WAYS"
	prints '0 7 2' replayed 'limit to any 1pps' "$WAYS"
	prints '7 0 2' replayed 'limit in to 10.0.0.0/8 1pps' "$WAYS"
}

@test "the policy's addresses tell a gateway's sides apart" {
	gateway_traffic | capture raw
	prints '12 18 6' replayed $'limit 10.8.0.0/24 1pps burst 3\nlimit to 10.8.0.0/24 1pps' "$WAYS"
}

@test "where nothing tells the sides apart the capture is refused, until the user does" {
	gateway_traffic | capture
	echo 'limit any 1pps' >policy
	refuses 2 'both directions' policy in.pcap
	prints '12 18 0' replayed 'limit any 1pps' "$WAYS" --remote 10.8.0.0/24
	prints '12 18 0' replayed 'limit any 1pps' "$WAYS" --local 2001:db8::/32,203.0.113.0/24
	prints '12 18 0' replayed 'limit any 1pps' "$WAYS" --local 02:00:00:00:00:01
	prints '30 0 3' replayed 'limit any 1pps' "$WAYS" --direction in
	refuses 2 '--local' policy in.pcap --local nowhere
	refuses 2 '--direction' policy in.pcap --direction up
	refuses 2 'does not record interfaces' policy in.pcap --ifindex 2
}

@test "--ifindex takes one interface of a gateway's capture" {
	capture sll2 <<<$'0 7 10.8.0.2 192.0.2.1 ifindex=2\n0 9 192.0.2.1 10.8.0.2 ifindex=3'
	prints '16 0 6 true' replayed 'limit any 1pps' "$WAYS, .capture.spans_interfaces"
	prints '7 0 2 false' replayed 'limit any 1pps' "$WAYS, .capture.spans_interfaces" --ifindex 2
}

@test "tcpdump -i any: a packet seen on a port and on its bridge counts once" {
	make_pair
	ip -n "$NETNS-server" -batch - <<-END
		link add br0 address $MAC type bridge mcast_snooping 0
		address flush dev s0
		link set s0 master br0
		link set br0 up
		address add 192.0.2.1/24 dev br0
	END
	on client ip link set c0 address 02:00:00:00:00:02
	eventually on client ping -c 1 -W 1 192.0.2.1 >/dev/null
	spawn server tcpdump -ni any --immediate-mode -c 28 -w - icmp >in.pcap 2>log
	local tcpdump=$!
	eventually grep -q listening log
	on client ping -c 7 -i 0.002 192.0.2.1
	wait "$tcpdump"
	prints '7 7 2 14' replayed 'limit any 1/min' "$WAYS, .capture.repeated"
}
