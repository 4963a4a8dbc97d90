#!/usr/bin/env bats
# top on a terminal, which tmux provides.
# bats file_tags=native

load harness

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make_pair
	weir limit s0 any 100pps
	weir limit s0 10.0.0.0/24 1/day burst 1 ban 1h name $'é guard'
	send --from 10.0.0.1 --sources 40 --count 80
	spawn client "$TRAFFIC" send c0 --from 198.51.100.1 --rate 2000 --seconds 60
}

terminal() {
	on server env -u NO_COLOR LC_ALL=C.UTF-8 tmux -f /dev/null -S socket "$@" 3>&-
}

# start_top [VARIABLE=VALUE...]
start_top() {
	terminal new-session -d -x 80 -y 24 \
		"trap : INT; env $* $WEIR top s0 --interval 100ms; echo status \$?; stty -a; sleep 60"
	shows '^198.51.100.1 .*kpps'
}

screen() {
	terminal capture-pane -p "$@"
}

on_screen() {
	screen | grep -qE -- "$1" || fail "no \"$1\" in:"$'\n'"$(screen)"
}

shows() {
	eventually on_screen "$1"
}

sources() {
	screen | grep -oE '^[0-9.]+ ' | head -n "${1:-99}" | xargs
}

@test "80x24 holds the rates, their history, the sources and the keys" {
	start_top
	shows '^s0: tc, 2 rules, 41 of 262,144 sources'
	shows '^in +passed .*pps .*bit +dropped .*kpps'
	shows '^peak .*█'
	shows '^198.51.100.1 +[0-9.]+kpps +[0-9.]+pps +[0-9.k]+ +[0-9]+% +- +any 100pps'
	shows '^10.0.0.1 .* (1h|59min[0-9]+s) +é guard$'
	contains "$(screen | sed -n 24p)" 'q quit'
	terminal send-keys u
	shows '^198.51.100.1 +[0-9.]+Mbit'
}

@test "s sorts, and / filters" {
	start_top
	terminal send-keys s s s s s s
	shows 'sort: address'
	prints '10.0.0.1 10.0.0.2' sources 2
	terminal send-keys / 10.0.0.8/31x BSpace Enter
	eventually prints '10.0.0.8 10.0.0.9' sources
	terminal send-keys / 100pps Enter
	eventually prints 198.51.100.1 sources
	terminal send-keys Escape
	eventually prints 10.0.0.1 sources 1
}

@test "p freezes the figures, which can still be sorted" {
	start_top
	terminal send-keys p
	shows PAUSED
	local before
	before=$(screen)
	weir block s0 203.0.113.1
	weir top s0 --count 3 --interval 100ms
	terminal send-keys S
	shows 'sort: address'
	terminal send-keys s
	eventually prints "$before" screen
	terminal send-keys p
	shows '3 rules'
}

@test "it fits any size" {
	start_top
	terminal resize-window -x 120 -y 60
	shows '^10.0.0.40 '
	shows 'any 100pps burst 25 drop$'
	terminal resize-window -x 1 -y 1
	terminal resize-window -x 30 -y 6
	eventually prints '198.51.100.1 10.0.0.1' sources
	shows '^s0: tc, 2 rules, 41 of 262,14…$'
	terminal resize-window -x 80 -y 24
	shows '^peak'
}

@test "it has colours, unless NO_COLOR is set" {
	start_top
	screen -e | grep -q $'\e\\[3[1-3]m'
	terminal kill-server
	rm -f socket
	start_top NO_COLOR=1
	prints '' sed -n $'/\e\\[[34][1-8]/p' <(screen -e)
}

@test "outside a UTF-8 locale it keeps to ASCII" {
	start_top LC_ALL=C
	shows '^peak .*#'
	shows '\? guard$'
}

@test "q, an interrupt and a detach all give the terminal back" {
	for key in q C-c ''; do
		start_top
		if [[ $key ]]; then
			terminal send-keys "$key"
			shows '^status 0'
		else
			weir detach s0
			shows '^weir: s0: weir is no longer attached'
		fi
		shows ' icanon .* echo '
		terminal kill-server
		rm -f socket
	done
}
