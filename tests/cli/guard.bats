#!/usr/bin/env bats
# The changes that need --force. The server is 192.0.2.1/24, and its SSH client 192.0.2.2.

load cli

setup() {
	enter_scratch
	make_pair
}

# guarded PART ARGUMENT...: refused with the way out, and the policy stays.
guarded() {
	local before
	before=$(weir save s0 2>&1 || true)
	refuses 2 "$1" weir "${@:2}"
	# shellcheck disable=SC2154
	contains "$stderr" --force
	equal "$(weir save s0 2>&1)" "$before"
}

accepted() {
	weir --dry-run "$@" >/dev/null
}

is_connected() {
	[[ $(on server ss -Htnp state established "sport = $1") == *users:* ]]
}

# open_session PORT [PROGRAM-NAME [ADDRESS]]: iperf3 stands in for the SSH server.
open_session() {
	ln -s "$(command -v iperf3)" "${2:-daemon}"
	spawn server "./${2:-daemon}" --server --port "$1" >/dev/null 2>&1
	local server=$!
	eventually listening server "$1"
	spawn client bash -c "exec 7<>/dev/tcp/${3:-192.0.2.1}/$1 && exec sleep 600"
	eventually is_connected "$1"
	# It would hang up on a silent client.
	kill -STOP "$server"
}

@test "blocking the whole subnet needs --force, however it is put" {
	printf '192.0.2.0/25\n192.0.2.128/25\n' >halves
	for match in any 192.0.2.0/24 192.0.0.0/8 @halves 192.0.2.2-192.0.2.254 'to any' \
		'in to 192.0.2.1' 'any to 192.0.2.0/28' 'out from 192.0.2.1 to 192.0.2.0/24'; do
		read -ra words <<<"$match"
		guarded '192.0.2.0/24, the interface' block s0 "${words[@]}"
	done
	guarded subnet block s0 any --dry-run
	guarded subnet apply s0 - <<<'block any'
	answers true .changed block s0 any --force
}

@test "blocking less than the subnet does not" {
	for match in 192.0.2.0/25 192.0.2.2-192.0.2.253 192.0.2.0-192.0.2.76,192.0.2.78-192.0.2.255 \
		'any udp' 'any to 192.0.2.9' 'in to any from 192.0.2.0/25' ::/0; do
		read -ra words <<<"$match"
		accepted block s0 "${words[@]}"
	done
}

@test "random ranges need --force exactly when they leave no other host" {
	on server ip address flush dev s0
	on server ip address add 192.0.2.21/28 dev s0
	RANDOM=1
	refusals=0
	for ((round = 0; round < 60; round++)); do
		# Bit N stands for 192.0.2.N, and the other hosts are 17 to 30 but for 21.
		policy='' blocked=0 others=$(((1 << 31) - (1 << 17) - (1 << 21)))
		for first in $((15 + RANDOM % 4)) $((20 + RANDOM % 4)) $((25 + RANDOM % 3)); do
			last=$((first + 3 + RANDOM % 5))
			policy+="block 192.0.2.$first-192.0.2.$last"$'\n'
			blocked=$((blocked | ((2 << last) - (1 << first))))
		done
		spared=$((RANDOM % 48))
		allowed=$((1 << spared))
		expected=$((others & (~blocked | allowed) ? 0 : 2))
		run -"$expected" weir apply s0 - --dry-run <<<"${policy}allow 192.0.2.$spared"
		refusals=$((refusals + expected / 2))
	done
	between "$refusals" 5 55
}

@test "the block that completes the subnet needs --force, and later ones do not" {
	weir block s0 192.0.2.0/25
	guarded subnet block s0 to 192.0.2.128/25
	weir block s0 192.0.2.128/25 --force
	weir block s0 any
	weir save s0 | weir apply s0 -
}

@test "taking away the allow that keeps the subnet open needs --force" {
	weir allow s0 192.0.2.77 name admin
	weir block s0 any
	guarded subnet remove s0 name admin
	guarded subnet allow s0 10.0.0.1 name admin
	guarded subnet limit s0 192.0.2.77 1pps name admin
}

@test "IPv6 subnets count, but not the link-local one" {
	add_ipv6
	on server ip address add fe80::1/64 dev s0
	guarded 2001:db8::/64 block s0 2001:db8::/32
	accepted block s0 2001:db8::/65,fe80::/10
}

@test "a host alone in its subnet is guarded against blocking everyone" {
	on server ip address flush dev s0
	on server ip address add 192.0.2.1/32 dev s0
	accepted block s0 192.0.2.0/24
	guarded 0.0.0.0/0 block s0 any
}

@test "blocking an SSH peer needs --force, in either direction and by any port" {
	open_session 22
	for match in 192.0.2.2 192.0.2.0/30 'to 192.0.2.2' 'any tcp' 'any dport 22' 'any proto 6' \
		'any tcp syn dport 20-25' 'to any tcp sport 22' 'any tcp sport 1024-65535' \
		'in to 192.0.2.1 tcp dport 22'; do
		read -ra words <<<"$match"
		guarded '192.0.2.2, the peer of an SSH session' block s0 "${words[@]}"
	done
	for match in 192.0.2.3 '192.0.2.2 udp' 'any tcp dport 80' 'any tcp sport 22' \
		'to any tcp syn' '192.0.2.2 to 192.0.2.9'; do
		read -ra words <<<"$match"
		accepted block s0 "${words[@]}"
	done
	accepted block lo 192.0.2.2
	weir block s0 192.0.2.2 --force
	weir block s0 192.0.2.0/30
}

@test "an allow shields the SSH peer until it is removed" {
	open_session 22
	weir allow s0 192.0.2.2 tcp dport 22
	weir block s0 192.0.2.0/25
	guarded SSH remove s0 allow 192.0.2.2 tcp dport 22
	guarded SSH apply s0 - <<<'block 192.0.2.0/25'
	guarded SSH block s0 to 192.0.2.2
}

@test "an SSH server on another port is known by its name" {
	open_session 8080
	accepted block s0 192.0.2.2
	open_session 2222 sshd
	guarded SSH block s0 192.0.2.2
	accepted block s0 192.0.2.2 tcp dport 8080
}

@test "an SSH peer over IPv6 is guarded" {
	add_ipv6
	open_session 22 sshd 2001:db8::1
	guarded '2001:db8::2, the peer' block s0 2001:db8::2
}

@test "SSH_CONNECTION counts if its session crosses the interface" {
	on server ip route add default via 192.0.2.2
	SSH_CONNECTION='203.0.113.5 50000 192.0.2.1 2200' guarded 203.0.113.5 block s0 203.0.113.0/24
	SSH_CONNECTION='203.0.113.5 50000 198.51.100.1 22' accepted block s0 203.0.113.0/24
	SSH_CONNECTION='203.0.113.5 nonsense' accepted block s0 203.0.113.0/24
}

@test "the port of a bridge is guarded for the bridge's subnet and sessions" {
	need_link bridge
	# A bridge keeps for itself the frames that it sends to its own address.
	on client ip link set c0 address 02:00:00:00:00:02
	on server ip -batch - <<-END
		address flush dev s0
		link add br0 address $MAC up type bridge
		link set s0 master br0
		address add 192.0.2.1/24 dev br0
	END
	guarded subnet block s0 192.0.2.0/24
	open_session 22
	guarded SSH block s0 192.0.2.2
}

@test "the subnets of devices stacked on the interface count" {
	need_link macvlan
	on server ip link add link s0 name m0 type macvlan
	on server ip address add 198.51.100.1/24 dev m0
	guarded 198.51.100.0/24 block s0 198.51.100.0/24
	accepted block m0 192.0.2.0/24
}

@test "an empty policy needs --force, unless the policy is empty already" {
	echo '# nothing' >policy
	guarded 'policy: there are no rules' apply s0 policy
	weir limit s0 any 1pps
	guarded 'no rules' apply s0 policy
	weir apply s0 policy --force
	prints '' rules
	answers false .changed apply s0 - < <(weir save s0)
}

@test "an empty list needs --force, once" {
	echo 10.0.0.1 >list
	echo 'block @list' >policy
	weir apply s0 policy
	: >list
	guarded "$PWD/list is empty" block s0 @list
	guarded "$PWD/list is empty" apply s0 policy
	weir block s0 @list --force
	answers false .changed apply s0 policy
}
