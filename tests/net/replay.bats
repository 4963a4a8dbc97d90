#!/usr/bin/env bats
# replay: verdicts on the capture's clock, and the formats that captures come in.

load harness
load replay

# passes_by_second POLICY SECOND:COUNT...: how many packets of each lot survive.
passes_by_second() {
	printf '%s 192.0.2.7 192.0.2.1\n' "${@:2}" | tr : ' ' | capture
	replayed "$1" . --write out.pcap >/dev/null
	list_packets out.pcap | cut -d' ' -f1 | uniq -c | awk '{ print $1 }' | xargs
}

@test "6/3s burst 10 stepped: 3, 5, 7, 9 at 1, 2, 3, 4 s pass 3, 5, 7, 1" {
	prints '3 5 7 1' passes_by_second 'limit any 6/3s burst 10 stepped' 1:3 2:5 3:7 4:9
}

# bats test_tags=native
@test "2/10s burst 8 stepped: 5 and 5 at 1 and 2 s pass 5 and 3, with a retry-after of 8 s" {
	prints '5 3' passes_by_second 'limit any 2/10s burst 8 stepped' 1:5 2:5
	prints 8000 replayed 'limit any 2/10s burst 8 stepped' '.sources[0].retry_after_ms'
}

# bats test_tags=native
@test "2/2s burst 5: 5, 3, 10 at 0, 2, 12 s pass 5, 2, 5" {
	prints '5 2 5' passes_by_second 'limit any 2/2s burst 5' 0:5 2:3 12:10
}

# bats test_tags=native
@test "a ban runs out on the capture's clock" {
	prints '2 2' passes_by_second 'limit any 1pps burst 2 ban 1h' 0:3 3599:3 3601:2
}

# bats test_tags=native
@test "every format gives the same verdicts, with short packets charged their true length" {
	local policy='limit any udp dport 53 1kbit burst 5000b' format
	for format in ether 'ether 64' 'ether 64 pcapng' sll 'sll 64' 'sll2 68' 'sll2 68 pcapng'; do
		# shellcheck disable=SC2086 # a format is several arguments
		capture $format <<-END
			0 8 192.0.2.7 192.0.2.1 size=1000 dport=53
			0 8 2001:db8:7::1 2001:db8::1 size=1000 dport=53
			0 8 192.0.2.8 192.0.2.1 size=1000 dport=53 vlan=5
			0 1 192.0.2.7 192.0.2.1 size=9000 dport=54
		END
		prints '16 24000 9 9000 0' replayed "$policy" '.passed[], .dropped[], .capture.cut_short'
	done
}

# bats test_tags=native
@test "a device without a link header is charged for none" {
	for link in raw sll sll2; do
		capture "$link" 64 <<-END
			0 8 192.0.2.7 192.0.2.1 size=1014 tunnel
			0 8 2001:db8:7::1 2001:db8::1 size=1014 tunnel
		END
		prints '10 10000 6 6000' replayed 'limit any 1kbit burst 5000b' '.passed[], .dropped[]'
	done
}

# bats test_tags=native
@test "a snap length that cuts off the ports is reported, and address rules still hold" {
	capture ether 34 <<<'0 8 192.0.2.7 192.0.2.1'
	prints '5 8' replayed 'limit any 1pps' '.passed.packets, .capture.cut_short'
}

# bats test_tags=native
@test "a TCP packet above the MTU counts as its segments" {
	capture <<<"0 1 192.0.2.7 192.0.2.1 tcp size=$((54 + 4 * 1460 + 1))"
	prints "5 $((4 * 1514 + 55)) 1" replayed 'limit any 1mpps' '.passed[], .capture.segmented'
	prints '1 5895' replayed 'limit any 1mpps' '.passed[]' --mtu 9000
	capture <<<"0 9 192.0.2.7 192.0.2.1 tcp size=$((54 + 5 * 1460))"
	prints '33 7' replayed 'limit any 1pps burst 33' '.passed.packets, .capture.written' --write out
}

# bats test_tags=native
@test "a packet that is out of order does not turn the clock back" {
	capture < <(printf '%s 192.0.2.7 192.0.2.1\n' '10 5' '1 5' '11 5')
	prints '6 5' replayed 'limit any 1pps' '.passed.packets, .capture.out_of_order'
}

# bats test_tags=native
@test "a truncated capture reports what was read, and says so" {
	for pcapng in '' pcapng; do
		capture ether 200 $pcapng <<<'0 10 192.0.2.7 192.0.2.1'
		prints false replayed 'limit any 1pps' .capture.truncated
		truncate --size -30 in.pcap
		prints '5 4 true' replayed 'limit any 1pps' \
			'.passed.packets, .dropped.packets, .capture.truncated'
	done
	contains "$("$WEIR" replay - in.pcap <<<'limit any 1pps')" 'The capture is truncated'
}

# bats test_tags=native
@test "the tables hold the report of stats, and a pipe does as well as a file" {
	echo 'limit any 2pps burst 10' >policy
	run "$WEIR" replay policy <("$COMPOSE" <<<'0 13 192.0.2.7 192.0.2.1')
	equal "$status" 0
	contains "$output" '13 packets in 0s, 13 in and 0 out'
	grep -E '^192.0.2.7 +#1 +10 .* 3 .* 500ms' <<<"$output"
	grep -E '^ +1 +13 +13 +limit in from any 2pps burst 10 drop' <<<"$output"
}

# bats test_tags=native
@test "what is no capture is refused" {
	echo 'limit any 1pps' >policy
	refuses 2 'No such file' policy missing
	refuses 2 'pcap or pcapng' policy policy
	refuses 2 'pcap or pcapng' policy /dev/zero
	refuses 2 'pcap or pcapng' policy <(yes)
	refuses 2 'pcap or pcapng' policy <(:)
	refuses 2 'pcap or pcapng' policy .
	capture <<<'0 2 192.0.2.7 192.0.2.1'
	refuses 2 'usage' policy in.pcap worst
	refuses 2 '--mtu' policy in.pcap --mtu 20
	printf '\xff\xff\xff\x7f' | dd of=in.pcap bs=1 seek=148 conv=notrunc status=none
	refuses 2 'packet 2' policy in.pcap
	printf '\x69' | dd of=in.pcap bs=1 seek=20 conv=notrunc status=none
	refuses 2 '802.11' policy in.pcap
}

# bats test_tags=native
@test "survivors are the packets that were not dropped, unchanged" {
	capture sll2 80 <<<'0 8 192.0.2.7 192.0.2.1 gap=1000 size=500'
	prints 6 replayed $'limit any 1pps burst 6\nlimit any udp 1pps burst 2 dscp cs1' \
		.capture.written --write out.pcap
	prints "$(list_packets in.pcap -exc 6)" list_packets out.pcap -ex
}

# bats test_tags=native
@test "survivors never replace an input, and a failure leaves the old file" {
	echo 'limit any 1mpps' >policy
	capture <<<'0 1000 192.0.2.7 192.0.2.1'
	ln in.pcap hard
	ln -s in.pcap soft
	local before
	before=$(cksum in.pcap policy)
	for target in in.pcap hard soft policy; do
		refuses 2 'is being read' policy in.pcap --write "$target"
	done
	prints "$before" cksum in.pcap policy

	mkdir out
	echo old >out/file
	(trap '' XFSZ && ulimit -f 8 && refuses 1 'cannot write' policy in.pcap --write out/file)
	refuses 1 'No space left' policy in.pcap --write /dev/full
	"$WEIR" replay policy in.pcap --write out/file --dry-run
	prints old cat out/*
}

# bats test_tags=native
@test "progress shows on a terminal, and only there" {
	echo 'limit any 1pps' >policy
	capture ether 42 <<<'0 70000 192.0.2.7 192.0.2.1'
	contains "$(script -qec "$WEIR replay policy in.pcap" /dev/null)" ': 65,536 packets, 93%'
	equal "$("$WEIR" replay policy in.pcap 2>&1 >/dev/null)" ''
}

# bats test_tags=each-hook,native,timed
@test "a capture of a live run gives the live verdicts, within a tick's worth" {
	make_pair
	attach s0
	weir limit s0 any 1000pps burst 100
	count server all 'udp dport 9'
	spawn client tcpdump -ni c0 -s 64 -B 16384 -c 6000 -w - udp >in.pcap 2>log
	local tcpdump=$!
	eventually grep -q listening log
	send --from 198.51.100.1 --sources 2 --rate 6000 --count 6000
	wait "$tcpdump"

	local live
	live=$(stats s0 .passed.packets)
	arrived server all "$live"
	between "$live" 1000 5000
	# A tick is at most 10 ms: 10 packets for each source.
	between "$(replayed "$(weir save s0)" .passed.packets)" 'live - 20' 'live + 20'
}
