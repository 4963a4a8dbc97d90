weir.conf(5)

# NAME

weir.conf - rules and policy files of weir, the per-source traffic limiter

# SYNOPSIS

```
limit MATCH [per /N[,/N6]] [RATE...] [total RATE...] [ACTION] [name NAME]
allow MATCH [name NAME]
block MATCH [name NAME]
attach [mode auto|xdp|tc] [sources N]

MATCH   [in|out] [from|to] WHO [to|from PREFIX]
        [tcp|udp|icmp|proto N] [syn] [sport PORTS] [dport PORTS]
WHO     any, or a comma-separated list of
        ADDRESS, PREFIX, FIRST-LAST and @FILE
RATE    AMOUNT [burst SIZE] [stepped]
ACTION  drop | mark N[/MASK] | dscp NAME|N | ecn |
        delay [TIME] | ban TIME | monitor
TIME    a number with ms, s, min, h or d
```

# DESCRIPTION

A policy file holds the rules of one interface, one a line, in the words of the
*weir*(8) commands without *weir* and the device. *weir apply* makes an
interface's policy equal to the file, *weir save* prints such a file, and *weir
check* validates one. _weir@DEV.service_ applies _/etc/weir/DEV.conf_.

A file has at most one *attach* line. Settings that it does not give stay as
they are.

Keywords and units are read in either letter case, and the clauses after WHO in
any order. A *#* at the start of a word begins a comment. Put a name or a path
with spaces in single or double quotes. Within double quotes, *\\"* is a quote,
*\\\\* a backslash and *\\x01* to *\\xff* a byte. On the command line, only the
shell's quoting applies.

Policy files and lists are UTF-8, or UTF-16 with a byte order mark. Lines end
in LF, CRLF or CR. A no-break space counts as a space.

# MATCHING

WHO owns the bucket, and is called the source below. *from* (the default)
implies *in*, and *to* implies *out*, unless the rule says otherwise. A second
address only filters, and restricts the rule to its family.

*any* and *icmp* cover IPv4 and IPv6. Ports without a protocol mean TCP and UDP;
they also go with *proto* 33, 132 and 136. PORTS is a list like
*80,443,8000-8100*. *syn* implies *tcp* and excludes SYN-ACK. weir is stateless:
replies to the host's own requests count too.

A source is an IPv4 address or an IPv6 /64, or the rule's own prefix where that
is longer. *per* sets the length exactly. A rule that covers both families gives
both lengths, as in *per /24,/56*.

## Addresses

- A range stands for the fewest prefixes that make it up, and is saved as those.
- A prefix with host bits set, like 192.0.2.7/24, is refused: it could mean the
  host or the network.
- An IPv4 prefix may have a netmask, like 192.0.2.0/255.255.255.0.
- Leading zeros are decimal.
- ::ffff:192.0.2.7 means 192.0.2.7. ::ffff:0:0/96 itself, which bogon lists
  hold, stays an IPv6 prefix.
- Host names are not looked up.

# PRECEDENCE

The order of rules never matters.

- *allow* wins, then *block*, then limits.
- Among limits that differ only in WHO, the longest prefix alone decides a
  source's own rate (none, if it has only a *total*), and the *total* of each
  wider rule still caps it. The same prefix in two of them is refused.
- Limits that differ in direction, side, second address, protocol, ports or
  *per* all apply. *per /32,/64* counts as no *per* here.
- *total* is one bucket for all that the rule covers. Only packets within their
  own limit are charged to it.
- Each exceeded bucket takes its own rule's action. A drop beats the others.
- *monitor* rules stand apart, and never replace or outrank a rule that
  enforces.
- Where two *allow* or two *block* rules hold the same prefix, one of them
  counts its packets.

## Replacing and removing

A named rule replaces the one with the same name and direction. An unnamed rule
replaces the unnamed one with the same verb and match, if both monitor or both
enforce. A file with two such rules is refused. To keep two limits that differ
only in *per*, name one.

A rule keeps its counters and its sources' tokens through a change of name, rate
or action, and through a change in the entries of its lists. It starts afresh
when its match or *per* changes, or it starts or stops monitoring.

*weir remove* takes a rule as *save* prints it, its verb and match, or *name*
NAME, which covers both directions. Where several rules have that verb and
match, it removes the unnamed one that enforces; if there is none, it asks for
the rule in full.

# RATES

A limit has a packet rate, a bit rate or one of each, for each source, for the
*total*, or both.

[[ *Quantity*
:[ *Spellings*
|  Packet rate
:  100pps, 0.5pps, 50kpps, 2mpps, 10/s, 10/min, 5/hour, 3/day, 6/3s
|  Bit rate
:  800bit, 64kbit, 10mbit, 1.5gbit, 1tbit; in powers of 1024, 8mibit
|  Byte rate
:  500bytes/s, 1mbytes/second, 10gbytes/day, in powers of 1024
|  Packet burst
:  20
|  Byte burst
:  1500b, 64kb, 2mb, 1gb, 32kbit, in powers of 1024 as in *tc*(8)

*10mbps* means bytes to tc and bits to everyone else, so it is refused. So is a
rate, a time or a bit rate's burst without a unit.

The default burst is 250 ms of the rate, and at least 5 packets or 7570 bytes.
Bytes are counted from the link header on, and once for each segment of a GRO or
GSO packet.

Refill is continuous. With *stepped*, *6/3s* adds six tokens at each whole
multiple of 3 s of Unix time, and the default burst is at least one step.

# ACTIONS

*drop*
	Drops the excess. This is the default.

*mark* N[/MASK]
	Sets the packet mark of the excess, or the bits of it in MASK. Both are
	decimal, or hexadecimal after 0x.

*dscp* NAME|N
	Sets the DSCP of the excess: cs0 to cs7, af11 to af43, ef, va, le, or 0 to
	63.

*ecn*
	Sets CE on packets that run up to one more burst into debt. Drops the rest,
	and those that cannot carry it.

*delay* [TIME]
	Releases packets at a constant rate, and drops what would wait longer than
	TIME (default 50ms). Without a *burst* they leave evenly spaced. It does not
	go with *stepped*.

*ban* TIME
	Drops what the rule matches, and nothing else, from a source that exceeded
	its own bucket, for TIME. A *total* never bans, so the rule needs a rate for
	each source.

*monitor*
	Passes the excess and counts it.

# LISTS

@FILE is relative to the policy file, or to the working directory for a command
or a pipe. It is saved as an absolute path. Double a comma in a path. weir reads
the file when the rule is added or applied, and does not watch it.

A list has one ADDRESS, PREFIX or FIRST-LAST a line, in any of these forms:

```
192.0.2.0/24              # a comment, also after //
198.51.100.7 ; REF123
192.000.002.010 - 192.000.002.020 , 000 , a range
"203.0.113.9";"a spreadsheet row";01.12.2026
create bad hash:net family inet
add bad 203.0.113.0/25 comment "from ipset save"
{"cidr":"2001:db8::/32","note":"one JSON object a line"}
```

Columns are parted by blanks, commas, semicolons or bars, and the address is in
the first that is not empty. A line that starts with a semicolon is a comment.
Up to 20 lines of titles and headers may come before the first entry.

In JSON the entry is under *cidr*, *ip*, *address*, *prefix*, *network*,
*range*, *ip_address*, *ipAddress*, *ip_prefix* or *ipv6_prefix*. A record of
*"type":"metadata"* is skipped.

A line is understood whole, or the list is refused with its name, the line and
the cause. These are refused:

- A second address outside a comment, a link or a quoted sentence, since it
  could be the end of a range or a netmask.
- A number straight after an address that could be its prefix length or its
  size, as in *192.0.2.0,24*, and an ipfilter.dat level of 128 or more.
- ipset's *nomatch*, *netmask*, ports, and sets other than hash:ip, hash:net and
  bitmap:ip.
- A quoted cell that runs over two lines.
- Web pages, JSON arrays, a JSON record that is cut short, and text with no
  address in it.

An empty list is how a failed download looks, so it needs *--force*.

# LIMITS

[[ *What*
:[ *Limit*
|  *limit* rules on an interface
:  100,000
|  Rules of all kinds
:  101,000
|  Prefixes in lists, counted for each rule that names the list
:  1,000,000
|  Prefixes written in rules
:  1,000,000
|  Different protocol and port matches; those of *allow* count apart
:  64
|  Kinds of rule in one direction and family
:  64
|  Totals nested around one address
:  4
|  Ports or ranges after *sport* or *dport*
:  128
|  Name
:  128 bytes
|  Line, as written and as *save* prints it
:  16,384 bytes
|  Policy file or list
:  4,000,000 lines, 128 MiB
|  Packet rate
:  1/366d to 1000mpps
|  Bit rate
:  8bit to 1tbit
|  Burst
:  1,000,000,000 packets, 16384gb
|  Period of a rate, or time of a ban
:  1ms to 366d
|  Time of a delay
:  1ms to 10s
|  *sources*
:  16 to 16,777,216

Rules are of one kind if they have the same verb, *per* and match but for WHO,
and all or none of them monitor.

# EXAMPLE

```
attach sources 1000000

allow 198.51.100.4
block @drop.txt

limit any 100mbit
limit 203.0.113.7 50pps burst 10
limit any udp dport 27015-27030 150pps
limit any tcp syn dport 22 10/min burst 20 ban 10min
limit any udp dport 53 per /24,/56 100pps monitor
limit to 10.8.0.0/24 25mbit total 1gbit delay name "VPN clients"
```

# SEE ALSO

*weir*(8), *tc*(8), *ipset*(8)
