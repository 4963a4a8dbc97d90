#!/usr/bin/env bats
# Commands that are killed, fail half way, race each other or meet another version's attachment.

load harness
load hooks

setup() {
	make_pair
	CLEAN=$(footprint)
}

# The old policy blocks the first address and the new one the second.
OLD='block 198.51.100.1'
NEW='block 198.51.100.2'
SPLIT='limit 10.1.0.0/16 1pps mark 1'
OUT='limit to 10.2.0.0/16 1pps'

# Prints which of the two is in force: old, new, both or none.
in_force() {
	local names=(both new old none)
	on server nft reset counters >/dev/null
	send --from 198.51.100.1 --sources 3 --count 3 >/dev/null
	arrived server last 1
	echo "${names[$(counted server first) + 2 * $(counted server second)]}"
}

traced() {
	ASAN_OPTIONS=detect_leaks=0 on server strace -qq -o "$BATS_TEST_TMPDIR/trace" "$@"
}

# moments SYSCALL ARGUMENT...: the calls at which to stop that command. Of netlink requests these
# are all that change something, and the one after the last; of bpf() calls, an even sample.
moments() {
	traced -e "trace=$1" "$WEIR" "${@:2}" >/dev/null
	awk -v total="$(wc -l <"$BATS_TEST_TMPDIR/trace")" '
		/^bpf/ { if (NR % int(total / 8 + 1) == 0) print NR; next }
		!/RTM_GET|NLM_F_DUMP|nlmsg_type=0x12/ { print last = NR }
		END { if (last && last < NR) print last + 1 }' "$BATS_TEST_TMPDIR/trace"
}

start_from() {
	weir detach s0 >/dev/null
	[[ -z $1 ]] || weir apply s0 "$1" >/dev/null
}

# at_each_moment SYSCALL FAULT CHECK POLICY ARGUMENT...: from POLICY (or from nothing, for ""), runs
# the command with FAULT injected, then CHECK with its status.
at_each_moment() {
	local moment all status
	count server first 'ip saddr 198.51.100.1' second 'ip saddr 198.51.100.2' \
		last 'ip saddr 198.51.100.3'
	start_from "$4"
	all=$(moments "$1" "${@:5}")
	[[ $all ]]
	for moment in $all; do
		echo "at $1 call $moment:"
		start_from "$4"
		BEFORE=$(footprint) status=0
		traced -e "inject=$1:$2:when=$moment" "$WEIR" "${@:5}" || status=$?
		"$3" "$status"
	done
}

# killed_at SYSCALL OUTCOMES POLICY ARGUMENT...
killed_at() {
	OUTCOMES=$2
	at_each_moment "$1" signal=KILL recovers "${@:3}"
}

recovers() {
	equal "$1" 137
	contains "$OUTCOMES" "$(in_force)"
	weir apply s0 "$(policy next 'attach mode tc sources 64' "$NEW")"
	prints in hooks s0
	prints new in_force
	weir show s0 >/dev/null
	weir detach s0
	# A clsact that never got its filter bears no sign of who made it.
	[[ $(footprint) != *clsact* ]] || on server tc qdisc delete dev s0 clsact
	prints "$CLEAN" footprint
}

rolled_back() {
	local now
	now=$(in_force)
	equal "$1" 1
	if [[ $now == old ]]; then
		prints "$BEFORE" footprint
	else
		# It failed in clearing away, after the last swap.
		equal "$now" new
		weir attach s0
	fi
	weir show s0 >/dev/null
}

# bats test_tags=native
@test "kill -9 during a first attach" {
	killed_at sendto 'none new' '' apply s0 "$(policy new 'attach mode xdp' "$NEW" "$SPLIT" "$OUT")"
}

# bats test_tags=native
@test "kill -9 while ingress moves from tc to XDP" {
	killed_at sendto 'old new' "$(policy old 'attach mode tc' "$OLD" "$OUT")" \
		apply s0 "$(policy new 'attach mode xdp' "$NEW" "$SPLIT")"
}

# bats test_tags=native
@test "kill -9 while ingress moves from XDP to tc" {
	killed_at sendto 'old' "$(policy old 'attach mode xdp' "$OLD" "$SPLIT" "$OUT")" attach s0 mode tc
}

# bats test_tags=native
@test "kill -9 while a limit is being loaded" {
	killed_at bpf 'old' "$(policy old "$OLD")" limit s0 10.3.0.0/16 5pps
}

# bats test_tags=native
@test "kill -9 during detach" {
	killed_at sendto 'old none' "$(policy old 'attach mode xdp' "$OLD" "$SPLIT" "$OUT")" detach s0
}

# bats test_tags=oldest
@test "kill -9 while the shaper is being set up" {
	need_qdisc fq
	killed_at sendto 'old new' "$(policy old 'attach sources 64' "$OLD")" \
		apply s0 "$(policy new "$NEW" 'limit 10.1.0.0/16 1mbit delay' "$OUT delay")"
}

# bats test_tags=native
@test "a refusal at any step of a move to XDP leaves the old policy" {
	at_each_moment sendto error=EIO rolled_back "$(policy old 'attach mode tc' "$OLD" "$OUT")" \
		apply s0 "$(policy new 'attach mode xdp' "$NEW" "$SPLIT" "$OUT")"
}

# bats test_tags=native
@test "a refusal at any step of a move to tc leaves the old policy" {
	at_each_moment sendto error=EIO rolled_back "$(policy old 'attach mode xdp' "$OLD")" \
		apply s0 "$(policy new 'attach mode tc' "$NEW" "$OUT")"
}

# bats test_tags=native
@test "hooks left with different policies are reported, and any command brings them into line" {
	weir apply s0 "$(policy old "$OLD" "$OUT")"
	new=$(policy new "$NEW" 'block out to 192.0.2.2')
	last=$(moments sendto --force apply s0 "$new" | tail -n 2 | head -n 1)
	weir apply s0 "$BATS_TEST_TMPDIR/old.conf"
	run traced -e "inject=sendto:signal=KILL:when=$last" "$WEIR" --force apply s0 "$new"
	reports s0 interrupted
	weir block s0 198.51.100.2
	weir show s0
	run on server ping -c 1 -W 0.2 192.0.2.2
	prints 1 stats s0 .dropped.packets
}

# bats test_tags=each-hook,native
@test "24 commands at once all take effect, and readers beside them never fail" {
	local writers=() n
	attach s0
	for n in {1..12}; do
		weir block s0 "198.51.100.$n" >/dev/null &
		writers+=($!)
		weir limit s0 to "10.0.0.$n" 1pps >/dev/null &
		writers+=($!)
	done
	for n in "${writers[@]}"; do
		weir show s0 >/dev/null
		wait "$n"
	done
	prints 24 stats s0 '.rules | length'
	passes 1 --from 198.51.100.1 --sources 13 --count 13
}

# Others may load BPF on this machine too, so these tests load theirs under a user ID of their own.
own_programs() {
	bpftool --json prog | jq -c "map(select(.uid == $OWNER))"
}

own_the_programs() {
	OWNER=$((1000000 + SRANDOM % 1000000))
	AS_OWNER=(setpriv --ruid "$OWNER" env ASAN_OPTIONS=detect_leaks=0 "$WEIR")
}

maps_among() {
	bpftool --json map | jq -c "map(.id) - (map(.id) - $1)"
}

# bats test_tags=native
@test "nothing is left after 1,000 rounds of attach and detach" {
	local workers=() n
	own_the_programs
	for n in {1..10}; do
		add_host "$n"
		on "$n" ip link add v0 type veth peer v1
		# shellcheck disable=SC2016 # The host's shell expands these.
		spawn "$n" bash -ec 'for _ in {1..50}; do for mode in tc xdp; do
			"$@" attach v0 mode $mode sources 16; "$@" detach v0; done; done' - "${AS_OWNER[@]}" >/dev/null
		workers+=($!)
	done
	for n in "${workers[@]}"; do
		wait "$n"
	done
	eventually prints '[]' own_programs
	[[ $(WEIR_HOST=1 footprint) != *clsact* ]]
}

# bats test_tags=each-hook,native
@test "replaced programs, and those of a deleted device, are freed with their maps" {
	own_the_programs
	on server "${AS_OWNER[@]}" apply s0 "$(policy all "attach mode $HOOK" "$OLD" "$SPLIT" "$OUT")"
	first=$(own_programs | jq -c '[.[].map_ids[]]')
	on server "${AS_OWNER[@]}" block s0 198.51.100.2
	maps=$(own_programs | jq -c "[.[].map_ids[]] + $first")
	[[ $(maps_among "$maps") != '[]' ]]
	on server ip link delete s0
	eventually prints '[]' own_programs
	eventually prints '[]' maps_among "$maps"
}

# bats test_tags=oldest
@test "a table that does not fit in memory is refused, and the old policy stays" {
	[[ -v WEIR_VM ]] || skip 'it runs the machine short of memory, so only in the VM'
	weir block s0 198.51.100.1
	refuses memory attach s0 sources 16777216
	passes 1 --from 198.51.100.1 --sources 2 --count 2
}

other_weir() {
	on server "$FIXTURES/other-weir" "$@"
}

# bats test_tags=each-hook,native
@test "another version takes over with no gap and no rule lost, and never misreads" {
	weir apply s0 "$(policy all "attach mode $HOOK" 'block 198.51.100.0/24' "$SPLIT" "$OUT")"
	saved=$(weir save s0)
	count server all 'udp dport 9'
	spawn client "$TRAFFIC" send c0 --from 198.51.100.1 --rate 5000 >/dev/null
	run other_weir stats s0
	equal "$status" 1
	contains "$output" 'another version'
	prints "$saved" other_weir save s0
	other_weir attach s0
	other_weir stats s0
	prints "$saved" other_weir save s0
	weir attach s0 mode tc
	stop $!
	prints 0 counted server all
	other_weir detach s0
	prints "$CLEAN" footprint
}
