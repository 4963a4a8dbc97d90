# Bash completion for weir. Commands and options are read from its own help.

_weir_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_weir_offer_files() {
	compopt -o filenames 2>/dev/null
	_weir_offer -f
}

# _weir_offer_lists WORD: the file after its last @, which readline cannot tell for a file.
_weir_offer_lists() {
	local path
	while IFS= read -r path; do
		if [[ -d $path ]]; then
			path+=/
			compopt -o nospace 2>/dev/null
		fi
		COMPREPLY+=("${1%@*}@$(printf %q "$path")")
	done < <(compgen -f -- "${1##*@}")
}

_weir_offer_devices() {
	local path
	for path in /sys/class/net/*/; do
		path=${path%/}
		[[ ${path##*/} != "$current"* ]] || COMPREPLY+=("${path##*/}")
	done
	compopt -o filenames 2>/dev/null
}

_weir_offer_rule() {
	local words='any in out from to tcp udp icmp proto syn sport dport name'
	case $previous in
	proto | sport | dport | name | per | burst | total | mark | ban) return ;;
	from | to) words=any ;;
	dscp) words='ef cs0 cs1 cs2 cs3 cs4 cs5 cs6 cs7 af11 af12 af13 af21 af22 af23 af31 af32 af33 af41 af42 af43' ;;
	*) [[ $1 != limit ]] || words+=' per total burst stepped drop mark dscp ecn delay ban monitor' ;;
	esac
	_weir_offer -W "$words"
}

# _weir_offer_word COMMAND WORD...: what may follow those.
_weir_offer_word() {
	case $1:$#:$previous in
	help:1:*) _weir_offer -W "$commands" ;;
	check:1:* | apply:2:* | replay:[12]:*) _weir_offer_files ;;
	check:* | help:* | metrics:*) ;;
	*:1:*) _weir_offer_devices ;;
	stats:2:* | replay:3:*) _weir_offer -W 'top all' ;;
	attach:*:mode) _weir_offer -W 'auto xdp tc' ;;
	attach:*:sources) ;;
	attach:*) _weir_offer -W 'mode sources' ;;
	remove:2:*) _weir_offer -W 'limit allow block name' ;;
	remove:*) [[ $3 == name ]] || _weir_offer_rule "$3" ;;
	limit:* | allow:* | block:*) _weir_offer_rule "$1" ;;
	esac
}

_weir() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local help commands word words=() is_value=

	help=$("$1" --help 2>/dev/null)
	commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p' <<<"$help")
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		if [[ $word == -* ]]; then
			# In the help, one space sets an option's value apart, and more its meaning.
			is_value=$(grep -F -- "  $word " <<<"$help" | grep '^  [^ ]* [^ ]')
		elif [[ $is_value ]]; then
			is_value=
		else
			((${#words[@]})) || help+=$'\n'$("$1" "$word" --help 2>/dev/null)
			words+=("$word")
		fi
	done

	COMPREPLY=()
	if [[ $is_value ]]; then
		case $previous in
		--write) _weir_offer_files ;;
		--direction) _weir_offer -W 'in out' ;;
		--sort) _weir_offer -W 'excess offered passed drops fill ban address' ;;
		esac
	elif [[ $current == -* ]]; then
		_weir_offer -W "$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")"
	elif [[ $2 == *@* ]]; then
		_weir_offer_lists "$2"
	elif ((${#words[@]} == 0)); then
		_weir_offer -W "$commands help"
	else
		_weir_offer_word "${words[@]}"
	fi
}

complete -F _weir weir
