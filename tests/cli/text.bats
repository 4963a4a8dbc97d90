#!/usr/bin/env bats
# Users' bytes stay text wherever weir prints them.

load cli

setup() {
	enter_scratch
	make_pair
}

# Quotes, a backslash, printf's and a terminal's controls, a right-to-left override, and a letter.
VALID=$'a"b\'c\\d #%s%n\e[31m\a\n\r\t\x7f\xc2\x9b\xe2\x80\xae\xc3\xa9'
# A stray byte, an overlong form, a surrogate, and a character that is cut short.
INVALID=$'\xff\xc0\xaf\xed\xa0\x80\xe2\x82'

is_plain_text() {
	[[ -s $1 ]] || fail "$1 is empty"
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
	if LC_ALL=C grep -aP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$1"; then
		fail 'a control character got through'
	fi
}

# stays_text ARGUMENT...: as tables and as JSON, whether it succeeds or fails.
stays_text() {
	for locale in C C.UTF-8; do
		LC_ALL=$locale weir "$@" >printed 2>&1 || (($? <= 2))
		is_plain_text printed
	done
	weir --json "$@" >printed 2>/dev/null || (($? <= 2))
	is_plain_text printed
	jq -e 'type == "object"' printed >/dev/null
}

@test "a rule's name stays text, and survives JSON and save" {
	weir limit s0 any 1/day name "$VALID"
	send --count 1
	for command in limit show stats save; do
		[[ $command == limit ]] && words=(any 1/day name "$VALID") || words=()
		stays_text "$command" s0 "${words[@]}"
	done
	answers "$VALID" '.rules[0].name' stats s0
	says $'\xc3\xa9' weir stats s0
	answers false .changed apply s0 - < <(weir save s0)
	answers true .changed remove s0 name "$VALID"
}

@test "a list's path stays text, and survives save" {
	mkdir "$VALID$INVALID"
	echo 10.0.0.1 >"$VALID$INVALID/list"
	echo 'block @list' >"$VALID$INVALID/policy"
	weir apply s0 "$VALID$INVALID/policy"
	for command in show stats save; do
		stays_text "$command" s0
	done
	stays_text check "$VALID$INVALID/policy"
	answers false .changed apply s0 - < <(weir save s0)
	: >"$VALID$INVALID/list"
	stays_text check "$VALID$INVALID/policy"
	stays_text apply s0 "$VALID$INVALID/policy"
}

@test "a device's name stays text" {
	device=$'\e[2J"\\\xff\xc2\x9b'
	on server ip link add "$device" type veth
	for command in stats attach show stats save detach; do
		stays_text "$command" "$device"
	done
	answers $'\e[2J"\\\xef\xbf\xbd\xc2\x9b' .interface attach "$device"
	says '\x1b[2J"\\xff\xc2\x9b in tc' weir show
}

@test "an error stays one line of text" {
	word=$VALID$INVALID
	refuses 2 '\x1b[31m\x07\x0a' weir "$word"
	refuses 2 '\xff\xc0\xaf\xed\xa0\x80\xe2\x82' weir check "$word"
	stays_text "--$word"
	stays_text show "$word"
	stays_text limit s0 "$word" 1pps
	stays_text limit s0 any "$word"
	stays_text block s0 "@$word"
	stays_text unban s0 "$word"
}
