#!/usr/bin/env bats
# bats file_tags=timed,native
# Real TCP, with offloads on and the default burst. Rates are in kbit/s of payload.

load harness

# iperf_flow NAME PORT OPTION...: in the background. TCP under a policer goes in fits and starts,
# which a shorter run, or one that leaves out its start, cuts at random.
iperf_flow() {
	serve_iperf "$2"
	goodput --port "$2" --time 8 "${@:3}" >"$BATS_TEST_TMPDIR/$1" 3>&- &
	echo $! >"$BATS_TEST_TMPDIR/$1.pid"
}

# got NAME KBIT: that flow had 85 to 103% of the rate.
got() {
	wait "$(<"$BATS_TEST_TMPDIR/$1.pid")"
	echo "$1: $(<"$BATS_TEST_TMPDIR/$1") of $2"
	between "$(<"$BATS_TEST_TMPDIR/$1")" "$2 * 85 / 100" "$2 * 103 / 100"
}

need_bbr() {
	grep -qw bbr /proc/sys/net/ipv4/tcp_available_congestion_control || modprobe tcp_bbr ||
		skip "this kernel has no BBR"
}

# holds_tcp ALGORITHM MBIT...: a flow for each rate, side by side.
holds_tcp() {
	local mbit
	make_pair
	[[ $1 != bbr ]] || need_bbr
	attach s0
	for mbit in "${@:2}"; do
		weir limit s0 any tcp dport $((5000 + mbit)) "${mbit}mbit"
	done
	for mbit in "${@:2}"; do
		iperf_flow "$mbit" $((5000 + mbit)) --congestion "$1"
	done
	for mbit in "${@:2}"; do
		got "$mbit" "${mbit}000"
	done
}

# bats test_tags=each-hook
@test "a CUBIC flow gets 85-103% of 10mbit, of 100mbit and of 1gbit" {
	holds_tcp cubic 10 100 1000
}

# bats test_tags=each-hook
@test "a BBR flow gets 85-103% of 10mbit, of 100mbit and of 1gbit" {
	holds_tcp bbr 10 100 1000
}

# keeps_throughput: measures, limits another host, and measures again. Two runs on a busy machine
# can differ twofold, so the sharper checks are that packets stay as large and none is dropped.
keeps_throughput() {
	local before size
	serve_iperf
	count server before 'tcp dport 5201'
	before=$(goodput --time 1)
	size=$(($(counted server before bytes) / $(counted server before)))
	weir limit s0 192.0.2.3 1mbit
	count server after 'tcp dport 5201'
	between "$(goodput --time 1)" "$before / 3" "$before * 10"
	between $(($(counted server after bytes) / $(counted server after))) "$size / 3" 65535
	prints 0 stats s0 .dropped.packets
	between "$(stats s0 .passed.bytes)" "$(counted server after bytes)" '1 << 62'
}

@test "a host with no limit keeps the throughput that it had before weir came" {
	make_pair
	keeps_throughput
}

# bats test_tags=each-hook
@test "a host with no limit keeps its throughput when another gets one" {
	make_pair
	attach s0
	keeps_throughput
}

# bats test_tags=each-hook
@test "a NAT gateway holds two clients to their own upload and download rates" {
	make_gateway
	on server ip route delete 10.8.0.0/24
	on gateway nft 'table ip nat { chain out { type nat hook postrouting priority srcnat;
		oifname wan0 masquerade; }; }'
	attach lan0
	weir apply lan0 /dev/stdin <<-END
		limit from 10.8.0.0/24 10mbit
		limit to 10.8.0.0/24 30mbit
		limit from 10.8.0.3 20mbit
		limit to 10.8.0.3 15mbit
	END
	# One way at a time, or a client's acknowledgements would share a bucket with its data.
	iperf_flow up2 5202 --bind 10.8.0.2
	iperf_flow down3 5203 --bind 10.8.0.3 --reverse
	got up2 10000
	got down3 15000
	iperf_flow down2 5204 --bind 10.8.0.2 --reverse
	iperf_flow up3 5205 --bind 10.8.0.3
	got down2 30000
	got up3 20000
}
