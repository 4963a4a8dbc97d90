#!/usr/bin/env bats
# Bash completion.

load cli

setup() {
	enter_scratch
	make_pair
	touch policy.conf drop.txt
}

# offers EXPECTED WORD...: for the last word of "weir WORD...", on the server.
offers() {
	local offered
	# shellcheck disable=SC2016
	offered=$(on server bash -c 'source "$0"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_weir "$1" "${!#}"
		printf "%s\n" "${COMPREPLY[@]}"' "$ROOT/scripts/packaging/weir.bash" "$WEIR" "${@:2}")
	equal "$(LC_ALL=C sort <<<"$offered" | xargs)" "$1"
}

@test "commands and options" {
	offers 'save show stats' s
	offers 'allow apply attach' --json a
	offers limit help li
	offers '--dry-run --force --help --json --version' show -
	offers --listen metrics --l
	offers 'in out' replay --direction ''
}

@test "devices and files" {
	offers 'lo s0' limit ''
	offers s0 top --count 3 --bits s
	offers policy.conf apply s0 p
	offers policy.conf check p
	offers @drop.txt block s0 @d
	mkdir lists
	offers 10.0.0.1,@lists/ block s0 10.0.0.1,@l
	offers '' detach s0 ''
}

@test "the words of rules and settings" {
	offers 'delay dport drop dscp' limit s0 any d
	offers dport block s0 any d
	offers '' limit s0 any dport ''
	offers 'auto tc xdp' attach s0 mode ''
	offers 'allow block limit name' remove s0 ''
	offers monitor remove s0 limit any mo
	offers 'all top' stats s0 ''
}
