#!/usr/bin/env bats
# The command line itself. Nothing here needs an interface or a privilege.

load cli

setup() {
	enter_scratch
}

commands() {
	"$WEIR" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p'
}

@test "--help lists every command, and fits 80 columns" {
	prints 'allow apply attach block check detach events limit metrics remove replay save show stats top unban' \
		xargs < <(commands | sort)
	between "$("$WEIR" --help | wc -L)" 1 80
}

@test "each command has help with examples, in 80 columns, and a place in the manual" {
	for command in $(commands); do
		"$WEIR" "$command" --help >help
		contains "$(<help)" "Usage: weir $command"
		contains "$(<help)" $'Examples:\n  weir '"$command"
		between "$(wc -L <help)" 1 80
		prints "$(<help)" "$WEIR" help "$command"
		grep -q "^\*$command\*" "$ROOT/docs/weir.8.scd" || fail "weir(8) lacks $command"
		while read -r option; do
			grep -qe "$option" "$ROOT/docs/weir.8.scd" || fail "weir(8) lacks $option"
		done < <(sed -n 's/^  \(--[a-z-]*\).*/\1/p' help)
	done
}

@test "the examples in the help are understood, and lack only privileges" {
	echo 192.0.2.0/24 >drop.txt
	for command in limit allow block remove unban show stats attach detach; do
		while read -ra words; do
			run -1 unprivileged "${words[@]:1}"
			contains "$output" root
		done < <("$WEIR" "$command" --help | grep '^  weir ')
	done
}

@test "options count anywhere on the line, and -- ends them" {
	echo 'limit any 1pps' | tee policy >./--json
	for line in '--json check policy' 'check --json policy' 'check policy --json'; do
		read -ra words <<<"$line"
		says '"valid":true' "$WEIR" "${words[@]}"
	done
	says '"valid":true' env POSIXLY_CORRECT=1 "$WEIR" check policy --json
	prints '--json: valid, 1 rule' "$WEIR" check -- --json
	says 'Usage: weir limit' unprivileged limit eth0 any nonsense --bogus -h
}

@test "--version prints the version, and does nothing else" {
	version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
	prints "weir $version" unprivileged detach lo --version
	prints "{\"version\":\"$version\"}" "$WEIR" --version --json
}

@test "bad usage is one line with the way out" {
	refuses 2 'no command given; "weir --help"' unprivileged
	refuses 2 '"limt" is not a command' unprivileged limt lo any 1pps
	refuses 2 '"--fast" is not an option' unprivileged show --fast
	refuses 2 '"-5pps" is not an option' unprivileged limit lo any -5pps
	refuses 2 '"-xh" is not an option' unprivileged show -xh
	refuses 2 'show has no option --listen' unprivileged show --listen 9
	refuses 2 '--listen needs a value' unprivileged metrics --listen
	refuses 2 'usage: weir limit DEV' unprivileged limit lo
	refuses 2 'usage: weir detach DEV' unprivileged detach lo lo
	refuses 2 'usage: weir stats DEV' unprivileged stats lo all 5
	refuses 2 '"top" needs a number' unprivileged stats lo top
	refuses 2 '"top" needs a number' unprivileged stats lo top 5x
}

@test "with --json a failure is a document too" {
	for line in 'limit lo any 10' 'nonsense' 'show --bogus'; do
		read -ra words <<<"$line"
		run -2 --separate-stderr unprivileged "${words[@]}" --json
		# shellcheck disable=SC2154
		prints "2 $stderr" jq -r '"\(.status) weir: \(.error)"' <<<"$output"
	done
}

@test "output that cannot be written is a failure" {
	to_full_disk() {
		"$@" >/dev/full
	}
	refuses 1 'cannot write the output: No space left' to_full_disk "$WEIR" --help
	make_pair
	seq -f 'limit 10.0.0.%g 1pps' 250 | weir apply s0 -
	refuses 1 'cannot write the output' to_full_disk weir save s0
}
