# Looking at a device's hooks with tools other than weir, and putting other software on them.

FIXTURES=${TRAFFIC%/*/*}/fixtures

# footprint: every device, XDP program, qdisc and filter on weir's host, but no carrier state.
footprint() {
	# shellcheck disable=SC2016 # The host's shell expands these.
	on "$WEIR_HOST" bash -c 'ip -oneline link; tc qdisc
		for path in /sys/class/net/*/; do
			path=${path%/}
			printf "filter show dev ${path##*/} %s\n" ingress egress
		done | tc -batch -' | sed -E 's/<.*> //; s/ state [A-Z]+//; s/ link-netns[^ ]* [^ ]+//'
}

# hooks DEV: where weir's programs are, as in "xdp in out".
hooks() {
	local found=() direction
	[[ $(on "$WEIR_HOST" ip link show "$1") != *prog/xdp*name\ weir* ]] || found+=(xdp)
	for direction in in e; do
		[[ $(on "$WEIR_HOST" tc filter show dev "$1" "${direction}gress") != *' weir '* ]] ||
			found+=("${direction/e/out}")
	done
	echo "${found[*]}"
}

# policy NAME LINE...: writes a policy file, and prints its path.
policy() {
	printf '%s\n' "${@:2}" >"$BATS_TEST_TMPDIR/$1.conf"
	echo "$BATS_TEST_TMPDIR/$1.conf"
}

# refuses WORDS ARGUMENT...: weir fails with status 1 and one line, and changes nothing.
# $UNDER is a command to run it under.
refuses() {
	local before said wrapper status=0
	before=$(footprint)
	read -ra wrapper <<<"${UNDER:-}"
	said=$(on "$WEIR_HOST" "${wrapper[@]}" "$WEIR" "${@:2}" 2>&1) || status=$?
	equal "$status" 1 && contains "$said" "$1" && equal "$(wc -l <<<"$said")" 1 &&
		prints "$before" footprint
}

# reports DEV WORDS: `show` fails, with those words.
reports() {
	local said status=0
	said=$(weir show "$1" 2>&1) || status=$?
	equal "$status" 1 && contains "$said" "$2"
}

# foreign_filter PRIORITY [DIRECTION]: a BPF filter on s0 that marks and accepts every packet.
foreign_filter() {
	on server tc qdisc replace dev s0 clsact
	on server tc filter add dev s0 "${2:-ingress}" priority "$1" \
		bpf direct-action object-file "$FIXTURES/foreign.bpf.o" section tc
}

# exclusive_filter PRIORITY: one that accepts every packet, and whose priority BPF cannot share.
exclusive_filter() {
	on server tc qdisc replace dev s0 clsact
	on server tc filter add dev s0 ingress priority "$1" u32 match u32 0 0 flowid 1:1
}

foreign_tcx() {
	on server "$FIXTURES/tcx" s0 "$FIXTURES/foreign.bpf.o"
}

# foreign_xdp xdpdrv|xdpgeneric
foreign_xdp() {
	on server ip link set s0 "$1" object "$FIXTURES/foreign.bpf.o" section xdp
}

has_tcx() {
	printf '6.6\n%s\n' "$(uname -r)" | sort --version-sort --check=quiet
}
