# What the benchmark's scripts share. Each runs in a network namespace of its own, on a veth from
# c0 to s0, and prints rows for tests/bench/report.

if [[ -z ${WEIR_BENCH_NETNS:-} ]]; then
	WEIR_BENCH_NETNS=1 exec unshare --net "$0" "$@"
fi

BUILD=$(realpath "${BUILD:-build}")
export WEIR=$BUILD/weir
SCRATCH=$(mktemp --directory)
trap 'rm -r "$SCRATCH"' EXIT
cd "$SCRATCH" || exit

sysctl -q net.ipv6.conf.default.disable_ipv6=1 net.ipv4.conf.{all,default}.rp_filter=0
ip link add c0 address 02:00:00:00:00:01 type veth peer s0 address 02:00:00:00:00:01
ip address add 192.0.2.1/24 dev s0
ip link set c0 up
ip link set s0 up

# row KIND NAME WEIR OTHER UNIT TARGET
row() {
	local IFS=$'\t'
	echo "$*"
}

fail() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# expect WHAT ACTUAL WANTED
expect() {
	[[ $2 == "$3" ]] || fail "$1: got $2, wanted $3"
}

send() {
	"$BUILD/tests/net/traffic" send c0 "$@" >/dev/null
}

# elapsed_ms COMMAND...: its output is left in the file `output`.
elapsed_ms() {
	local began
	rm -f output
	began=${EPOCHREALTIME/[.,]/}
	"$@" >output || fail "$* failed"
	calculate "(${EPOCHREALTIME/[.,]/} - $began) / 1000"
}

# peak_mib COMMAND...
peak_mib() {
	/usr/bin/time --format %M --output peak "$@" >output || fail "$* failed"
	calculate "$(<peak) / 1024"
}

calculate() {
	awk "BEGIN { printf \"%.1f\n\", $1 }"
}

median() {
	sort --general-numeric-sort | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'
}

# median_ms ROUNDS PREPARE COMMAND...: runs the function PREPARE, untimed, before each round.
median_ms() {
	local round
	for ((round = 0; round < $1; round++)); do
		"$2" >/dev/null
		elapsed_ms "${@:3}"
	done | median
}

# random_prefixes COUNT: distinct and disjoint, one in four a /24 and the rest single addresses.
random_prefixes() {
	shuf --input-range 65536-14680063 --head-count "$1" | awk -v seed="$RANDOM" '
		BEGIN { srand(seed) }
		{
			end = NR % 4 ? int(rand() * 256) : "0/24"
			print int($1 / 65536) "." int($1 / 256) % 256 "." $1 % 256 "." end
		}'
}

# random_rules COUNT
random_rules() {
	random_prefixes "$1" | awk '{ print "limit", $1, (NR % 50 + 1) "mbit" }'
}

# fill_table COUNT: sends a packet from each of that many sources.
fill_table() {
	send --from "10.$((RANDOM % 200)).0.0" --sources "$1" --count "$1"
}
