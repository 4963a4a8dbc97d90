# Turns a Markdown page into the shell commands that its examples stand for, one a line.
# Policies go into numbered files in the directory `policies`.

/^ *```/ {
	if (policy) {
		close(policy)
		print "cp " policy " " path " && weir --force apply " device " " path
	}
	policy = ""
	if ((fenced = !fenced) && /```weir$/) {
		policy = policies "/" NR
		device = "eth0"
		path = "/etc/weir/eth0.conf"
	}
	next
}

policy {
	if (/^# \/etc\/weir\/.*\.conf$/) {
		device = path = $2
		gsub(/^.*\/|\.conf$/, "", device)
	}
	print >policy
	next
}

fenced {
	while (sub(/\\$/, "") && (getline rest) > 0)
		$0 = $0 rest
	sub(/^ *([$#] )?(sudo )?(build\/)?/, "")
	if (/^(weir|nft|iptables|tc) / && !/ (DEV|FILE|ADDR|PCAP|RULE)( |$)/)
		print
}
