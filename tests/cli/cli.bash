# What the tests of the command line share. They run in a scratch directory.
# shellcheck disable=SC2154  # bats's `run` sets status, output and stderr

# shellcheck source=tests/net/harness.bash
source "${BASH_SOURCE[0]%/*}/../net/harness.bash"
bats_require_minimum_version 1.5.0

WEIR=$(realpath "$WEIR")
unset SSH_CONNECTION

enter_scratch() {
	cd "$BATS_TEST_TMPDIR" || return
}

# unprivileged ARGUMENT...: weir without any capability, in a network of its own.
unprivileged() {
	unshare --net setpriv --bounding-set=-all --inh-caps=-all "$WEIR" "$@"
}

# refuses STATUS PART COMMAND...: it fails so, with one line on stderr and nothing on stdout.
refuses() {
	run --separate-stderr "${@:3}"
	contains "$stderr" "$2"
	equal "$status" "$1"
	equal "${#stderr_lines[@]}" 1
	equal "${stderr:0:6}" 'weir: '
	equal "$output" ''
}

# says PART COMMAND...: it succeeds, and prints PART among the rest.
says() {
	local printed
	printed=$("${@:2}") && contains "$printed" "$1"
}

# answers EXPECTED JQ-FILTER ARGUMENT...: weir --json succeeds, and the filter gives EXPECTED.
answers() {
	local json
	json=$(weir --json "${@:3}") && prints "$1" jq -cr "$2" <<<"$json"
}

# The rules of s0, without the settings.
rules() {
	local saved
	saved=$(weir save s0) && sed '/^attach /d; /^#/d' <<<"$saved"
}

# squeezed COMMAND...: its output with single spaces between the columns.
squeezed() {
	local printed
	printed=$("$@") && sed -E 's/ +/ /g; s/^ | $//g' <<<"$printed"
}
