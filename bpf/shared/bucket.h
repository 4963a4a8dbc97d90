/*
 * Token bucket arithmetic, as pure functions of the time.
 *
 * A meter's supply is the count of all tokens that it has ever issued. A bucket is one word: the
 * supply at which the bucket was empty. Its level is the difference, capped at the burst. So a
 * refill writes nothing and loses no fraction, and a new rate only bends the supply's line, which
 * leaves every bucket's tokens as they were. Supplies wrap, and only their differences count.
 */
#pragma once

#include "terms.h"

#define WEIR_INLINE static inline __attribute__((always_inline))

/* A word's lowest bits tell which revision of its rule wrote it; the rest count parts of tokens. */
#define WEIR_REVISION_MASK 15ULL
/* Set in every such word, so that no count of tokens can be taken for the tags below. */
#define WEIR_WORD_COUNTS 16ULL
#define WEIR_TAG_MASK (WEIR_REVISION_MASK | WEIR_WORD_COUNTS)
#define WEIR_PACKET_SHIFT 26
#define WEIR_BYTE_SHIFT 12

/* The tags of words that count nothing. They read as full. */
#define WEIR_WORD_UNUSED 0ULL
#define WEIR_WORD_UNBORN 1ULL    /* its entry is new, and has yet to be given a level */
#define WEIR_WORD_RECLAIMED 2ULL /* its entry is being deleted */
#define WEIR_WORD_LENT 4ULL      /* and the next three: to that tab of its line; see tab.h */

/* whole + fraction / 2^64 */
struct weir_ratio {
	__u64 whole;
	__u64 fraction;
};

/* A rate and its burst. Amounts are in parts of tokens. */
struct weir_meter {
	struct weir_ratio parts_per_ns;
	__u64 base;
	__s64 burst;
	__s64 deepest_debt; /* of any bucket: a lower level means that the supply wrapped */
	__u64 step_ns;      /* 0 for a continuous refill */
	__u32 revision;
	__u32 needs_fine_clock;
	__s64 credit;           /* the debt that `ecn` or `delay` may run up */
	__u64 origin;           /* the supply when this revision began */
	__s64 kept;             /* the most that a bucket held then */
	__s64 lease_floor;      /* leases come only from above this level */
	__u64 least_refusal_ns; /* for a hot flow */
	__u64 phase_ns;         /* added to the time, puts steps on multiples of step_ns */
	struct weir_ratio ns_per_part;
	__s64 former_debt; /* as deepest_debt, for the levels at `origin` */
	/* For overflow buckets: what each CPU may stock, in tokens, and all of them, in parts. The
	 * burst is less by that. */
	__u32 stock;
	__s64 all_stocks;
};

/* value x ratio, rounded down, modulo 2^64. BPF has no wide multiplication. */
WEIR_INLINE __u64 weir_scale(__u64 value, const struct weir_ratio *ratio)
{
	const __u64 value_low = (__u32)value;
	const __u64 value_high = value >> 32;
	const __u64 fraction_low = (__u32)ratio->fraction;
	const __u64 fraction_high = ratio->fraction >> 32;
	const __u64 middle = value_high * fraction_low + (value_low * fraction_low >> 32);
	const __u64 carry = value_low * fraction_high + (__u32)middle;

	return value * ratio->whole + value_high * fraction_high + (middle >> 32) + (carry >> 32);
}

WEIR_INLINE __s64 weir_parts(enum weir_unit unit, __u64 tokens)
{
	return (__s64)(tokens << (unit == WEIR_PACKETS ? WEIR_PACKET_SHIFT : WEIR_BYTE_SHIFT));
}

WEIR_INLINE __u64 weir_supply(const struct weir_meter *meter, __u64 now)
{
	if (meter->step_ns) {
		now += meter->phase_ns;
		now -= now % meter->step_ns;
	}
	return (meter->base + weir_scale(now, &meter->parts_per_ns)) & ~WEIR_TAG_MASK;
}

/* The level before the burst caps it. */
WEIR_INLINE __s64 weir_accrued(const struct weir_meter *meter, __u64 word, __u64 supply)
{
	const __u64 age = (meter->revision - word) & WEIR_REVISION_MASK;
	__s64 held;

	if (!(word & WEIR_WORD_COUNTS))
		return meter->burst * 2;
	word &= ~WEIR_TAG_MASK;
	/* The next revision's words show up while the old program finishes its last packets. */
	if (age == 0 || age == WEIR_REVISION_MASK)
		return (__s64)(supply - word);

	/* Debts end with their revision: one run up at 1mpps would take years to pay at 1/min. */
	held = (__s64)(meter->origin - word);
	if (held < 0)
		held = held < -meter->former_debt ? meter->kept : 0;
	if (held > meter->kept)
		held = meter->kept;
	return (__s64)(supply - meter->origin + held);
}

/* True after a wrap, but also if `word` was written well after the time behind `accrued`. */
WEIR_INLINE int weir_looks_wrapped(const struct weir_meter *meter, __s64 accrued)
{
	return accrued < -meter->deepest_debt;
}

WEIR_INLINE __s64 weir_cap(const struct weir_meter *meter, __s64 accrued)
{
	return accrued > meter->burst || weir_looks_wrapped(meter, accrued) ? meter->burst
	                                                                    : accrued;
}

WEIR_INLINE __s64 weir_level(const struct weir_meter *meter, __u64 word, __u64 supply)
{
	return weir_cap(meter, weir_accrued(meter, word, supply));
}

WEIR_INLINE __u64 weir_word(const struct weir_meter *meter, __s64 level, __u64 supply)
{
	return (supply - level) | WEIR_WORD_COUNTS | meter->revision;
}

/* What `level` lacks for a packet. One larger than the burst needs only a full bucket. */
WEIR_INLINE __s64 weir_shortfall(const struct weir_meter *meter, __s64 level, __s64 cost)
{
	return (cost < meter->burst ? cost : meter->burst) - level;
}

/* How long after `now` a positive shortfall is made up. */
WEIR_INLINE __u64 weir_wait_ns(const struct weir_meter *meter, __s64 shortfall, __u64 now)
{
	const __u64 wait = weir_scale(shortfall, &meter->ns_per_part);
	const __u64 step = meter->step_ns;

	if (!step)
		return wait;
	return (wait ? (wait - 1) / step + 1 : 1) * step - (now + meter->phase_ns) % step;
}
