# Checks that say what they saw when they fail.

# equal ACTUAL EXPECTED
equal() {
	[[ $1 == "$2" ]] || fail "expected $2, got $1"
}

# between ACTUAL LEAST MOST: integers, or arithmetic on them.
between() {
	if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < ($2) || $1 > ($3))); then
		fail "expected $(($2)) to $(($3)), got $1"
	fi
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail "expected \"$2\" in: $1"
}

# prints EXPECTED COMMAND...
prints() {
	local actual
	actual=$("${@:2}") && equal "$actual" "$1"
}

# eventually COMMAND...: polls until it succeeds, for up to $PATIENCE seconds.
eventually() {
	local deadline=$((SECONDS + ${PATIENCE:-20}))
	while ((SECONDS < deadline)); do
		"$@" 2>/dev/null && return
		sleep 0.05
	done
	"$@" || fail "gave up waiting for: $*"
}

fail() {
	echo "$*" >&2
	return 1
}

now_ms() {
	echo $((${EPOCHREALTIME//[!0-9]/} / 1000))
}
