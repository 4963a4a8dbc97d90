# Making traffic and measuring it, with no help from weir. `traffic` alone lists its options.

# send_from HOST DEV OPTION...: prints how many frames it sent.
send_from() {
	on "$1" "$TRAFFIC" send "${@:2}"
}

# send OPTION...: from the client. UDP from 192.0.2.2 to 192.0.2.1 port 9, unless told otherwise.
send() {
	send_from client c0 "$@"
}

# count HOST NAME MATCH [NAME MATCH]...: nftables counters of what gets past HOST's ingress hooks.
count() {
	local host=$1 script='table inet count { chain in { type filter hook prerouting priority raw; }; }'
	for (( ; $# > 1; )); do
		script+=$'\n'"add counter inet count n_$2; add rule inet count in $3 counter name n_$2"
		shift 2
	done
	on "$host" nft "$script"
}

# counted HOST NAME [packets|bytes]: bytes are counted from the IP header on.
counted() {
	[[ $(on "$1" nft list counter inet count "n_$2") =~ ${3:-packets}\ ([0-9]+) ]] &&
		echo "${BASH_REMATCH[1]}"
}

# arrived HOST NAME N: that counter comes to exactly N packets.
arrived() {
	eventually prints "$3" counted "$1" "$2"
}

# link_counter HOST DEV NAME: tx_packets, say.
link_counter() {
	on "$1" cat "/sys/class/net/$2/statistics/$3"
}

# watch_arrivals HOST DEV FILE [OPTION...]: spawns `traffic watch`, and returns once it listens.
watch_arrivals() {
	spawn "$1" "$TRAFFIC" watch "$2" "${@:4}" >"$3" 2>"$3.log"
	eventually grep -q listening "$3.log"
}

# listening HOST PORT
listening() {
	[[ $(on "$1" ss -Hltn "sport = $2") ]]
}

# serve_iperf [PORT]: on the server.
serve_iperf() {
	spawn server iperf3 --server --port "${1:-5201}" >/dev/null 2>&1
	eventually listening server "${1:-5201}"
}

# goodput IPERF3-OPTION...: the kbit/s of payload that a test from the client delivered.
goodput() {
	on client timeout 60 iperf3 --client 192.0.2.1 --json "$@" |
		jq -e '.end.sum_received.bits_per_second / 1000 | floor'
}

# passes N OPTION...: of what `send` sends, exactly N packets reach the server.
passes() {
	through client c0 server "$@"
}

# through HOST DEV RECEIVER N OPTION...: the same, between any two hosts.
through() {
	local before
	[[ " ${COUNTING:-} " == *" $3 "* ]] || count "$3" arrivals 'iif != lo'
	COUNTING+=" $3"
	before=$(counted "$3" arrivals)
	send_from "$1" "$2" "${@:5}" >/dev/null
	eventually has_grown "$3" arrivals "$before" "$4"
}

has_grown() {
	equal $(($(counted "$1" "$2") - $3)) "$4"
}

# The IPv4 and IPv6 datagrams to closed ports whose checksums the server found to be right.
reached_udp() {
	on server nstat --ignore --noupdate --zeros | awk '/^Udp6?NoPorts/ { print $2 }' | xargs
}
