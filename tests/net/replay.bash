# Captures made to order, and `weir replay` on them. Tests run in their own directory.

: "${COMPOSE:=$ROOT/build/tests/captures/compose}"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# capture [LINK [SNAP [pcapng]]] <LINES: writes in.pcap; see tests/captures/compose.c.
capture() {
	"$COMPOSE" "$@" >in.pcap
}

# replayed POLICY JQ-FILTER [OPTION...]: of in.pcap, with the results on one line.
replayed() {
	local json
	json=$("$WEIR" replay <(echo "$1") in.pcap --json "${@:3}") &&
		jq -r "[$2] | map(tostring) | join(\" \")" <<<"$json"
}

# refuses STATUS TEXT ARGUMENT...: `weir replay` fails with one line.
refuses() {
	local status=0 message
	message=$("$WEIR" replay "${@:3}" 2>&1) || status=$?
	contains "$message" "$2" && equal "$status $(wc -l <<<"$message")" "$1 1"
}

# The packets of a capture, by tcpdump's account, each on a line that starts with its time.
list_packets() {
	tcpdump -ttnr "$@" 2>/dev/null
}
