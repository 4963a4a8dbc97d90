# Measuring a shaper.

# gaps FILE: the milliseconds between the arrivals that watch_arrivals recorded.
gaps() {
	awk 'NR > 1 { printf "%.0f\n", ($1 - last) * 1000 } { last = $1 }' "$1"
}

# span FILE: the milliseconds from the first arrival to the last.
span() {
	awk 'NR == 1 { first = $1 } END { printf "%.0f\n", ($1 - first) * 1000 }' "$1"
}

# percentile N: of the integers on standard input.
percentile() {
	sort -n | awk -v n="$1" '{ seen[NR] = $1 } END { print seen[int((NR - 1) * n / 100) + 1] }'
}

# round_trips FILE: those in ping's output, in microseconds.
round_trips() {
	awk -F 'time=' 'NF > 1 { printf "%.0f\n", $2 * 1000 }' "$1"
}

# loaded_goodput PINGS IPERF3-OPTION...: as goodput, while the client pings the server into PINGS.
loaded_goodput() {
	spawn client ping -i 0.05 192.0.2.1 >"$1"
	goodput "${@:2}"
	kill -INT $!
	wait $!
}
