#!/usr/bin/env bats
# metrics: the page, and its server.
# bats file_tags=native

load harness

URL=http://127.0.0.1:9437/metrics

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make_pair
	weir limit s0 any 1/min burst 10
}

# value SERIES
value() {
	weir metrics | grep -F "$1 " | grep -v '^#' | awk '{ print $NF }'
}

all_series() {
	weir metrics | sed '/^#/d; s/ [0-9]*$//'
}

serve() {
	spawn server "$WEIR" metrics --listen "${1:-9437}" >served
	SERVER=$!
	eventually grep -q serving served
}

fetch() {
	on server curl --silent --noproxy '*' --max-time 5 "$@"
}

page_has() {
	contains "$(fetch "$URL")" "$1"
}

status_of() {
	fetch --output /dev/null --write-out '%{http_code}' "$@"
}

@test "metrics count by interface, direction, rule and verdict, and name no source" {
	weir limit s0 any dport 22 1/min burst 1 ban 1h name ssh
	weir limit lo to any 1mbit
	passes 10 --from 198.51.100.7 --count 13
	passes 1 --from 198.51.100.8 --dport 22 --count 3
	local s0='interface="s0"'
	prints 11 value "weir_packets_total{$s0,direction=\"in\",verdict=\"passed\"}"
	prints 500 value "weir_bytes_total{$s0,direction=\"in\",verdict=\"dropped\"}"
	prints 3 value "weir_rule_packets_total{$s0,direction=\"in\",rule=\"limit in from any\",verdict=\"dropped\"}"
	prints $'2\n200' value 'verdict="dropped",name="ssh"}'
	prints 1 value "weir_bans_total{$s0}"
	prints 3 value "weir_table_sources{$s0}"
	prints 0 value "weir_overflow_packets_total{$s0}"
	prints 1 value 'weir_up{interface="lo"}'
	[[ $(weir metrics) != *198.51.100* ]]
	prints 1 jq '.weir_bans_total.samples[] | select(.labels.interface == "s0").value' \
		<(weir metrics --json)
}

@test "series are unique, escaped and pass promtool, whatever the names" {
	local odd=$'a"b\\c\e[31m\xff\n'
	echo 203.0.113.1 >"$odd"
	weir block s0 "@$odd"
	weir limit s0 any 5pps monitor
	weir limit s0 any udp 5pps name 'limit in from any'
	weir limit s0 to any udp 5pps name 'limit in from any'
	weir limit s0 any tcp 5pps name 'q"\é'
	weir limit s0 any tcp per /24,/48 5pps name wide
	weir limit s0 any per /24,/48 5pps
	on server ip link add $'e"\\\xff\e' type veth peer other
	weir attach $'e"\\\xff\e'
	weir metrics | promtool check metrics
	equal "$(all_series | sort | uniq -d)" ''
	contains "$(all_series)" 'weir_up{interface="e\"\\\\xff\\x1b"}'
	contains "$(all_series)" 'name="q\"\\é"}'
	weir metrics --json | jq -e .weir_up
}

@test "a rule's series outlive a change of its rate" {
	passes 10 --count 13
	local before
	before=$(weir metrics)
	weir limit s0 any 2/min burst 20
	prints "$before" weir metrics
}

@test "with nothing attached the page is still valid" {
	weir detach s0
	weir metrics | promtool check metrics
	prints 1 grep -c '^weir_' <(weir metrics)
}

@test "--listen is on loopback unless told otherwise, and serves fresh figures" {
	serve :9437
	equal "$(on server ss -Hltn | awk '{ print $4 }')" 127.0.0.1:9437
	prints "$(weir metrics)" fetch "$URL"
	weir limit lo to any 1mbit
	eventually page_has 'interface="lo"'
	prints 404 status_of "${URL%metrics}"
	prints 200 status_of --head "$URL"
	run weir metrics --listen 9437
	equal "$status" 1
	contains "$output" 'Address already in use'
	stop "$SERVER"

	serve '[::1]:9437'
	prints 200 status_of 'http://[::1]:9437/metrics'
	for endpoint in '' 65536 ::1:80 127.0.0.1: 127.0.0.1; do
		run weir metrics --listen "$endpoint"
		equal "$status" 2
	done
}

@test "slow and malformed clients do not stall it" {
	serve
	on server prlimit --pid "$SERVER" --nofile=256
	# shellcheck disable=SC2016 # for the inner shell
	spawn server bash -c 'for ((i = 0; i < 400; i++)); do
		exec {fd}<>/dev/tcp/127.0.0.1/9437 && printf "GET /metr" >&"$fd"
	done; touch crowd; sleep 60'
	eventually test -e crowd
	prints 200 status_of "$URL"

	local talk=(on server timeout 5 socat -t 5 - TCP:127.0.0.1:9437)
	contains "$("${talk[@]}" <<<$'\x01\xff nonsense\r\n\r')" ' 400 '
	head -c 10M /dev/zero | "${talk[@]}" || (($? != 124))
	printf 'GET /metrics HTTP/1.1\r\n\r\n%.0s' {1..50} | on server socat -u - TCP:127.0.0.1:9437
	prints 200 status_of "$URL"
	stop "$SERVER"
}

@test "100,000 rules make one page, which a client that does not read cannot hold up" {
	awk 'BEGIN { for (i = 0; i < 100000; i++)
		printf "limit 10.%d.%d.%d 5pps\n", i / 65536, i / 256 % 256, i % 256 }' >policy
	weir apply s0 policy >/dev/null
	serve
	spawn server bash -c 'exec 5<>/dev/tcp/127.0.0.1/9437
		printf "GET /metrics HTTP/1.1\r\n\r\n" >&5; head -c 1 <&5 >started; sleep 60'
	eventually test -s started
	prints 200000 grep -c '^weir_rule_packets_total' <(fetch --max-time 30 "$URL")
}

query() {
	fetch --get --data-urlencode "query=$1" http://127.0.0.1:9090/api/v1/query |
		jq -r '.data.result[0].value[1]'
}

@test "Prometheus scrapes it" {
	passes 10 --count 13
	serve
	cat >prometheus.yml <<-END
		scrape_configs:
		- {job_name: weir, scrape_interval: 1s, static_configs: [{targets: ["127.0.0.1:9437"]}]}
	END
	spawn server prometheus --config.file prometheus.yml --storage.tsdb.path data \
		--web.listen-address 127.0.0.1:9090 2>prometheus.log
	PATIENCE=60 eventually prints 3 \
		query 'weir_rule_packets_total{rule="limit in from any",verdict="dropped"}'
	prints 1 query up
}
