/* Addresses as numbers, and the seeded hashes that name flows and sources. */
#pragma once

#include "bucket.h"

/* IPv4 is in the top 32 bits of `high`. */
struct weir_address {
	__u64 high;
	__u64 low;
};

/* Whose bucket an entry is. */
struct weir_identity {
	struct weir_address address;
	__u32 serial; /* of the rule */
	__u32 scope;  /* see weir_scope() */
};

#define WEIR_IDENTITY_SEEDS 6

/* A key leaves its lowest bits to whoever stores it. */
#define WEIR_KEY_SPARE_BITS 7ULL

WEIR_INLINE __u32 weir_scope(__u32 rule, __u32 family, __u32 length)
{
	return rule << 9 | family << 8 | length;
}

WEIR_INLINE __u32 weir_scope_rule(__u32 scope)
{
	return scope >> 9;
}

WEIR_INLINE __u8 weir_scope_family(__u32 scope)
{
	return scope >> 8 & 1;
}

WEIR_INLINE __u8 weir_scope_length(__u32 scope)
{
	return (__u8)scope;
}

WEIR_INLINE struct weir_address weir_netmask(__u32 length)
{
	if (length > 64)
		return (struct weir_address){~0ULL, ~0ULL << (128 - length)};
	return (struct weir_address){length ? ~0ULL << (64 - length) : 0, 0};
}

/* One term of a multilinear hash. With secret seeds no choice of inputs collides but by chance. */
WEIR_INLINE __u64 weir_hash_term(__u64 value, __u64 seed_high, __u64 seed_low)
{
	return (value >> 32) * seed_high + (__u32)value * seed_low;
}

/* Breaks up the regular pattern that a sum of terms gives to neighbouring addresses. */
WEIR_INLINE __u64 weir_hash_finish(__u64 sum)
{
	return (sum ^ sum >> 32) * 0x9e3779b97f4a7c15ULL;
}

/* The table is keyed by this and not by the identity, which the kernel would take longer to hash.
 * An entry holds its identity, so two sources never share one. */
WEIR_INLINE __u64 weir_source_key(const volatile __u64 seeds[WEIR_IDENTITY_SEEDS],
                                  const struct weir_identity *who)
{
	__u64 sum = weir_hash_term(who->address.high, seeds[0], seeds[1]) + who->serial * seeds[2] +
	            who->scope * seeds[3];

	if (who->address.low)
		sum += weir_hash_term(who->address.low, seeds[4], seeds[5]);
	return weir_hash_finish(sum) & ~WEIR_KEY_SPARE_BITS;
}

WEIR_INLINE int weir_same_identity(const volatile struct weir_identity *one,
                                   const struct weir_identity *other)
{
	return one->address.high == other->address.high && one->address.low == other->address.low &&
	       one->serial == other->serial && one->scope == other->scope;
}
