weir(8)

# NAME

weir - limit what each address may send through a network interface

# SYNOPSIS

*weir* [_OPTION_...] _COMMAND_ [_WORD_...]

# DESCRIPTION

weir keeps a token bucket for each source address in an XDP or tc program, and
drops, marks or delays what exceeds it. There is no daemon and no state file:
the rules and counters live in the kernel, and go with the interface. To keep
rules across a reboot, see *FILES*.

It needs Linux 6.1 or later, and root for every command but *check*.

*weir.conf*(5) describes _MATCH_, _RATE_ and _ACTION_, and which rule wins.

# COMMANDS

## Changing the policy

A change takes effect in one step, and one that fails leaves the old policy. A
rule whose match and *per* stay the same keeps its counters and its sources'
tokens. Commands that run at once take turns.

*limit* _DEV_ _MATCH_ [*per* /_N_[,/_N6_]] [_RATE_...] [*total* _RATE_...] [_ACTION_] [*name* _NAME_]
	Give each source its own bucket, and act on what exceeds it.

*allow* _DEV_ _MATCH_ [*name* _NAME_]
	Pass what matches, whatever any block or limit says.

*block* _DEV_ _MATCH_ [*name* _NAME_]
	Drop what matches, unless an allow matches it too.

These three attach weir if need be. The new rule replaces the one with the same
name and direction or, unnamed, the same verb and match. It is printed with its
defaults filled in, with the rule that it replaced, and with a note for each rule
that an allow leaves idle.

*remove* _DEV_ _RULE_ | *name* _NAME_
	Remove a rule, given as *save* prints it, by its verb and match, or by its
	name. It is no error if the rule is already gone.

*apply* _DEV_ _FILE_
	Make the policy equal to _FILE_, or to standard input for *-*, and read its
	lists again. It attaches if need be, and prints the first 20 rules each that
	it added, changed and removed, then the totals. Settings that the file does
	not give stay as they are.

*attach* _DEV_ [*mode* *auto*|*xdp*|*tc*] [*sources* _N_]
	Attach, or change these settings and keep the rules. *auto* takes native XDP
	where the driver supports it and nothing is lost by it, and tc otherwise.
	*sources* sizes the bucket table (default 262144); a new size starts every
	bucket afresh. With no settings, it mends a fault that *show* reports, and
	takes over from another version of weir.

*detach* _DEV_
	Leave the interface as it was found. It is no error if weir is not attached.

*unban* _DEV_ _ADDR_
	Lift the bans on an address, or on every source in a prefix, and refill
	their buckets.

## Reading

*show* [_DEV_]
	Print the hook in use and why, the settings, the use of the table and the
	rules, for one interface or all. A list is shown by its name and size. If a
	rule is no longer being enforced, it says why and exits with 1.

*stats* _DEV_ [_ADDR_ | *top* _N_ | *all*]
	Print the counters of the interface, of each rule, and of the 20, _N_ or all
	sources with the most packets over their limit. Of more than 100 rules, the
	table lists the busiest, unless *all* is given.

	With _ADDR_, print the rules that name it, less those that an allow or a
	block overrides, and its bucket under each. A source that is not in the table
	is shown as its next packet would find it. _ADDR_ may be a prefix that is one
	source, or that has no buckets and the same rules throughout.

	Outgoing packets are counted only while there are *out* rules.

	PASSED, DROPPED, MARKED, DELAYED and MONITORED count packets; the last three
	appear once they are not zero. TOKENS is what a bucket holds now: packets,
	bytes or both, and for a rule its *total*. RETRY is the wait until one more
	packet, of 1,514 bytes, is within the limit. BAN is the time that a ban has
	left. Packets *overflowed* if the table had no room for their source, and
	were *malformed* if they had too many VLAN tags or a broken IP header.

*save* _DEV_
	Print the settings and rules as a file for *apply*. A list is printed as its
	absolute path.

*check* _FILE_
	Validate a policy file and its lists, without privileges.

## Observing

*top* _DEV_
	Show the interface's rates with their history, and each source's offered and
	passed rate, drops, bucket fill, ban and rule. Keys: *s* sorts, */* filters,
	*u* switches between packets and bits, *p* pauses and *q* quits. Without a
	terminal it prints plain snapshots.

	*--interval* _TIME_
		The time between refreshes (default 1s).
	*--count* _N_
		Print _N_ snapshots and stop.
	*--sort* _KEY_
		*excess* (default), *offered*, *passed*, *drops*, *fill*, *ban* or
		*address*.
	*--filter* _TEXT_
		Show the sources in a prefix, or with _TEXT_ in their address or rule.
	*--rows* _N_
		The sources in a snapshot (default 20).
	*--bits*
		Show bit rates instead of packet rates.

*events* _DEV_
	Print a line when a source starts to exceed its limit, is banned, or finds
	the table full. Events are rationed, and those left out are counted. An
	interface can have one reader at a time.

*metrics*
	Print the counters of every attached interface in Prometheus's text format.

	*--listen* [_ADDR_:]_PORT_
		Serve them at /metrics instead, on 127.0.0.1 unless _ADDR_ is given.

*replay* _FILE_ _PCAP_ [*top* _N_ | *all*]
	Run a pcap or pcapng capture through the policy in _FILE_, on the capture's
	own clock and touching no interface. It reports as *stats* does, with the
	smallest burst that would have passed 99% of each rule's sources, and all of
	them.

	*--write* _PCAP_
		Save the packets that are not dropped.
	*--local* _LIST_, *--remote* _LIST_
		What these addresses, prefixes or MAC addresses send goes out, or comes
		in. Without them the direction is read from the capture, or inferred.
	*--direction* *in*|*out*
		The direction of all other packets.
	*--ifindex* _N_
		Take one interface from a capture of *tcpdump -i any*.
	*--mtu* _N_
		Count a longer TCP packet as its segments (default 1500).

# OPTIONS

Options may stand anywhere on the line, up to a *--*.

*--json*
	Print JSON; see below.

*--dry-run*
	Check and report a change, and leave everything as it is.

*--force*
	Make a change that the lock-out guard refuses, or attach behind a filter of
	someone else's whose packets would escape their limit.

*--help*, *-h*
	Describe weir, or the command given.

*--version*
	Print the version.

# THE LOCK-OUT GUARD

A change needs *--force* if its result would newly block either of these, in
either direction, whether by adding a block or by taking away an allow:

- Every other host of a subnet of the interface, whatever the protocol. The
  subnets of a bridge, bond or VLAN on top of it count too, and the link-local
  one does not. For an address that is alone in its subnet, this means all
  addresses.
- The peer of an SSH session that crosses the interface, or that peer's next
  connection. A session is the one in *SSH_CONNECTION*, or an established TCP
  connection that has port 22 at either end or that sshd or dropbear holds.

So does applying a file without rules, or loading an empty list: both are what a
failed download looks like. *apply* accepts them if they are in force already.

The guard does not judge limits. A very low one can make a session unusable.

# JSON

A command prints one object on one line; *top* and *events* print one after
another. Counts are integers in base units. A rule is a string, as *save* prints
it. Bytes of a path or an interface's name that are not UTF-8 become U+FFFD.

After a failure the object has *error* and *status*, and the message also goes to
standard error. *show* of one interface with a fault prints its usual object.

## Changes

Each has *interface*, *dry_run* and *changed*, which in a dry run says what would
have happened. Those that edit an attached policy also have *hook* (xdp or tc),
*hook_reason* and *settings* (*mode*, *sources*).

[[ *limit*, *allow*, *block*
:< *rule*, *replaced* (or null), *idle*
|  *remove*
:  *removed*, an array of rules
|  *apply*
:  *counts* (*added*, *changed*, *removed*, *kept*), *changes* (each with *change*, *rule* and perhaps *replaced*), *idle*
|  *unban*
:  *address*, *lifted*

*idle* is an array of objects with *rule* and *allowed_by*. Beside the *rule* of
an echo or a listing are *name* if it has one, and *lists* (each with *path* and
*prefixes*) if it has any.

## show, save and check

*save* has *interface*, *settings* and *rules*. *show* adds *hook*,
*hook_reason*, *fault* (or null), *table*, *overflow_packets* and *idle*; without
_DEV_ it prints such objects in the array *interfaces*. *check* has *file*,
*valid*, *rule_count*, *needs_force* and *idle*.

## stats and replay

The five counters are *passed*, *dropped*, *marked*, *delayed* and *monitored*,
each with *packets* and *bytes*. *marked* covers *mark*, *dscp* and *ecn*. Each
packet is in exactly one of the interface's five.

*interface*, and the five counters
	For both directions together. *in* and *out* hold the five for each.

*fault*
	As in *show*; *stats* still exits with 0.

*table* (*used*, *size*), *overflow_packets*, *malformed_packets*, *bans*
	The bucket table, and the bans imposed so far.

*rules*
	Every rule, or those that govern _ADDR_: *rule* and the five counters. One
	with a *total* has an object of that name, with the bucket's level.

*sources*
	A row for each bucket: *address*, *rule*, the five counters, the bucket's
	level and *ban_left_ms*. The worst come first, except with *all* or _ADDR_,
	where they are in no order.

A bucket's level is *tokens*, which is negative in debt, *token_unit* and
*retry_after_ms*. *tokens* counts packets unless the rule has only a bit rate.
With a bit rate there is *byte_tokens* too.

*replay* adds *capture*, with *packets*, *seconds* and *truncated* among others,
and to each rule *smallest_burst*, whose *packets* and *bytes* have *p99*, *all*
or *total*.

## top and events

A snapshot of *top* has *time*, *interface*, *seconds*, *table_used*,
*table_size*, the five counters' rates in *in* and *out*, and *sources*, each with
*address*, *rule*, the rates *offered* and *passed*, *drops*, *fill* and
*ban_left_ms*. A rate has *packets_per_s* and *bytes_per_s*.

An event has *time*, *interface* and *event*. Those about a source (exceeded,
banned and table-full) have *address* and *rule*, and a ban has *ban_ms*. A lost
event has *count*.

# EXIT STATUS

*0*
	Done.

*1*
	The system refused: no such interface, no privileges, a kernel too old or too
	little memory. Or nothing is attached, or *show* found a fault.

*2*
	Bad usage or input, or a change that the lock-out guard refuses.

# ENVIRONMENT

*SSH_CONNECTION*
	A session for the lock-out guard to protect.

*NO_COLOR*
	Turns off the colours of *top*.

*WEIR_DEBUG*
	Prints the log of libbpf and the verifier.

# FILES

/etc/weir/_DEV_.conf
	The policy that weir@_DEV_.service applies whenever _DEV_ appears, and on
	reload.

/run/weir.lock
	An empty file, by which changes take turns.

# EXAMPLES

Hold every source to 100 Mbit/s, and one of them to less:

```
weir limit eth0 any 100mbit
weir limit eth0 203.0.113.7 50pps burst 10
```

Ban whoever opens SSH connections too quickly, and see who that is:

```
weir limit eth0 any tcp syn dport 22 10/min burst 20 ban 10min
weir --json stats eth0 all | jq -r '.sources[] | select(.ban_left_ms > 0).address'
```

Keep the policy across reboots:

```
mkdir -p /etc/weir
weir save eth0 > /etc/weir/eth0.conf
systemctl enable --now weir@eth0
```

# SEE ALSO

*weir.conf*(5), *tc*(8), *tc-fq*(8), *nft*(8)
