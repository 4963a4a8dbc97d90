#include "exact.h"

#include <inttypes.h>

void exact_print(const struct exact_bucket *bucket, FILE *out)
{
	if (!bucket->amount)
		return;
	if (bucket->unit == WEIR_BYTES)
		fprintf(out, " %" PRIu64 "bit burst %" PRIu64 "b", bucket->amount, bucket->burst);
	else
		fprintf(out, " %" PRIu64 "/%" PRIu64 "ms burst %" PRIu64, bucket->amount,
		        bucket->period_ms, bucket->burst);
	if (bucket->stepped)
		fputs(" stepped", out);
}

static exact_tokens tokens_of(const struct exact_bucket *bucket, uint64_t units)
{
	return (exact_tokens)units * (bucket->unit == WEIR_BYTES ? 8 : 1) * bucket->period_ms *
	       NS_PER_MS;
}

exact_tokens exact_cost(const struct exact_bucket *bucket, uint32_t length)
{
	return tokens_of(bucket, bucket->unit == WEIR_BYTES ? length : 1);
}

exact_tokens exact_capacity(const struct exact_bucket *bucket)
{
	return tokens_of(bucket, bucket->burst);
}

exact_tokens exact_refill(const struct exact_bucket *bucket, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t grain = bucket->stepped ? bucket->period_ms * NS_PER_MS : 1;

	return (exact_tokens)(to_ns / grain - from_ns / grain) * grain * bucket->amount;
}

void exact_advance(struct exact_bucket *bucket, uint64_t now_ns)
{
	exact_tokens refill = exact_refill(bucket, bucket->updated_ns, now_ns);

	bucket->missing = refill < bucket->missing ? bucket->missing - refill : 0;
	bucket->updated_ns = now_ns;
}

exact_tokens exact_spare(const struct exact_bucket *bucket, uint32_t length)
{
	exact_tokens cost = exact_cost(bucket, length);
	exact_tokens capacity = exact_capacity(bucket);

	return capacity - bucket->missing - (cost < capacity ? cost : capacity);
}
