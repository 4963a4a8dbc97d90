# Hosts, traffic and checks for tests on real interfaces. A bats file starts with `load harness`.
#
# make_pair:      client                           server
#                 c0 192.0.2.2 ------------------- s0 192.0.2.1
#
# make_gateway:   client                 gateway                            server
#                 c0 10.8.0.2 ---- lan0 10.8.0.1   wan0 192.0.2.2 ---- s0 192.0.2.1
#                    10.8.0.3
#
# The wires carry only what a test sends: neighbours are static, and no device has an IPv6 address
# until add_ipv6. Crafted IPv6 frames arrive without it.
#
# Tests tagged `each-hook` (# bats file_tags=each-hook, or test_tags=) run once with HOOK=tc and
# once with HOOK=xdp.

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
: "${WEIR:=$ROOT/build/weir}" "${TRAFFIC:=$ROOT/build/tests/net/traffic}" "${HOOK:=tc}"
MAC=02:00:00:00:00:01
NETNS=weir-$$-$SRANDOM

# shellcheck source=tests/net/checks.bash
source "$ROOT/tests/net/checks.bash"
# shellcheck source=tests/net/traffic.bash
source "$ROOT/tests/net/traffic.bash"

# on HOST COMMAND...
on() {
	ip netns exec "$NETNS-$1" "${@:2}"
}

# weir ARGUMENT...: on the gateway if there is one, else on the server.
weir() {
	on "$WEIR_HOST" "$WEIR" "$@"
}

# attach DEV [SETTING...]: in the hook under test. An emulator takes seconds over the default table.
attach() {
	local size=()
	[[ ! -v WEIR_VM || $* == *sources* ]] || size=(sources 4096)
	weir attach "$1" mode "$HOOK" "${size[@]}" "${@:2}"
}

# stats DEV JQ-FILTER [ADDRESS|all]
stats() {
	local json
	json=$(weir --json stats "$1" "${@:3}") && jq -r "$2" <<<"$json"
}

# verdicts DEV VERDICT...: the interface's packet counts, on one line.
verdicts() {
	local IFS=,
	local names=("${@:2}")
	stats "$1" "[${names[*]/#/.} | .packets] | join(\" \")"
}

# spawn HOST COMMAND...: in the background, with its process ID in $!, until the host is removed.
spawn() {
	ip netns exec "$NETNS-$1" "${@:2}" 3>&- &
}

# stop PID: ends a spawned command, and fails if that does.
stop() {
	kill "$1" && wait "$1"
}

add_host() {
	ip netns add "$NETNS-$1"
	on "$1" sysctl -q net.ipv6.conf.default.addr_gen_mode=1 net.ipv6.conf.default.accept_dad=0 \
		net.ipv4.conf.{all,default}.rp_filter=0
}

# connect HOST DEV ADDRESS HOST DEV ADDRESS: a veth with $QUEUES queues, in a /24.
connect() {
	local both=(address "$MAC" numtxqueues "${QUEUES:-1}" numrxqueues "${QUEUES:-1}")
	ip -n "$NETNS-$1" link add "$2" "${both[@]}" type veth peer "$5" "${both[@]}" netns "$NETNS-$4"
	bring_up "$1" "$2" "$3" "$6"
	bring_up "$4" "$5" "$6" "$3"
	# The end that came up first gets its qdisc a moment after the carrier.
	eventually is_up "$1" "$2"
}

bring_up() {
	ip -n "$NETNS-$1" -batch - <<-END
		link set lo up
		address add $3/24 dev $2
		link set $2 up
		neighbour add $4 lladdr $MAC dev $2
	END
}

is_up() {
	[[ $(ip -n "$NETNS-$1" link show "$2") == *'state UP'* ]]
}

make_pair() {
	WEIR_HOST=server
	add_host client
	add_host server
	connect client c0 192.0.2.2 server s0 192.0.2.1
}

make_gateway() {
	WEIR_HOST=gateway
	add_host client
	add_host gateway
	add_host server
	connect client c0 10.8.0.2 gateway lan0 10.8.0.1
	connect gateway wan0 192.0.2.2 server s0 192.0.2.1
	ip -n "$NETNS-client" -batch - <<<$'address add 10.8.0.3/24 dev c0\nroute add default via 10.8.0.1'
	ip -n "$NETNS-server" route add 10.8.0.0/24 via 192.0.2.2
	ip -n "$NETNS-gateway" neighbour add 10.8.0.3 lladdr "$MAC" dev lan0
	on gateway sysctl -q net.ipv4.ip_forward=1
}

# Gives a pair 2001:db8::2 and 2001:db8::1, and with them some multicast chatter.
add_ipv6() {
	on client ip address add 2001:db8::2/64 dev c0
	on server ip address add 2001:db8::1/64 dev s0
}

# Ends whatever still runs on the hosts, and takes them away.
remove_hosts() {
	local path pids
	for path in "/run/netns/$NETNS"-*; do
		[[ -e $path ]] || continue
		mapfile -t pids < <(ip netns pids "${path##*/}")
		if ((${#pids[@]})); then
			kill -KILL "${pids[@]}" || true
			wait "${pids[@]}" || true
		fi 2>/dev/null
		ip netns delete "${path##*/}"
	done
}

# A file that defines its own must call remove_hosts.
teardown() {
	remove_hosts
}

# need_qdisc KIND, need_link TYPE: skip the test where the kernel lacks it. Call after make_*.
need_qdisc() {
	on client tc qdisc add dev lo root "$1" 2>/dev/null || skip "this kernel has no $1 qdisc"
	on client tc qdisc delete dev lo root
}

need_link() {
	[[ $(on client ip link add probe0 type "$1" 2>&1) != *'Unknown device type'* ]] ||
		skip "this kernel has no $1 device"
	on client ip link delete probe0 2>/dev/null || true
}
