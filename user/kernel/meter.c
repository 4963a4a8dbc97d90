#include "kernel/meter.h"

#include <linux/if_ether.h>
#include <sys/param.h>

#include "shared/maps.h"

/* A busy CPU's clock can be a tick old, which a burst that spans this long does not feel. */
#define LONG_BURST_NS (200 * NS_PER_MS)
/* How far apart the clocks of two CPUs may be before the program looks again. */
#define CLOCK_SPREAD_NS (50 * NS_PER_MS)
/* A CPU that falls quiet loses its lease. Taken from the top 1/128 of a bucket, all leases
 * together cost a source less than 1% of the burst that it has to spend before it is refused. */
#define LEASED_SHARE 128
/* Of an overflow bucket, which a source then lacks for a moment if it gets an entry. */
#define STOCKED_SHARE 8
#define LARGEST_GSO_PACKETS 65536
/* A guest can ask for segments of one byte, each with long headers. */
#define LARGEST_GSO_BYTES UINT32_MAX
/* How long the old program may go on charging buckets after engine_start(). */
#define LONGEST_SWAP_NS (2 * NS_PER_S)

typedef unsigned __int128 wide;

static struct weir_ratio ratio_below(wide dividend, wide divisor)
{
	struct weir_ratio ratio = {.whole = dividend / divisor};
	wide rest = dividend % divisor;

	/* In two halves, since the divisor can be wider than 64 bits. */
	for (int half = 0; half < 2; half++) {
		ratio.fraction = ratio.fraction << 32 | (uint64_t)((rest << 32) / divisor);
		rest = (rest << 32) % divisor;
	}
	return ratio;
}

/* So that a whole period always issues its whole amount. */
static struct weir_ratio ratio_above(wide dividend, wide divisor)
{
	struct weir_ratio ratio = ratio_below(dividend, divisor);

	ratio.whole += ++ratio.fraction == 0;
	return ratio;
}

static int64_t issued_in(const struct weir_meter *meter, uint64_t span_ns)
{
	return (int64_t)(weir_scale(span_ns, &meter->parts_per_ns) & ~WEIR_TAG_MASK);
}

static int64_t credit_of(const struct weir_meter *meter, const struct action *action)
{
	const uint64_t odd_ns = meter->step_ns ? action->time_ns % meter->step_ns : 0;

	if (action->kind == WEIR_ECN)
		return meter->burst;
	return action->kind == WEIR_DELAY ? issued_in(meter, action->time_ns - odd_ns) : 0;
}

struct weir_meter meter_make(const struct rate *rate, enum weir_unit unit,
                             const struct action *action, uint64_t unix_offset_ns)
{
	const bool in_bytes = unit == WEIR_BYTES;
	const wide parts = (wide)rate->amount * weir_parts(unit, 1) / (in_bytes ? 8 : 1);
	struct weir_meter meter = {
	        .parts_per_ns = ratio_above(parts, rate->period_ns),
	        .ns_per_part = ratio_below(rate->period_ns, parts),
	        .burst = weir_parts(unit, rate->burst),
	        .step_ns = rate->stepped ? rate->period_ns : 0,
	        .phase_ns = rate->stepped ? unix_offset_ns % rate->period_ns : 0,
	};

	meter.credit = credit_of(&meter, action);
	meter.deepest_debt = meter.credit + issued_in(&meter, CLOCK_SPREAD_NS) +
	                     issued_in(&meter, meter.step_ns) +
	                     weir_parts(unit, in_bytes ? LARGEST_GSO_BYTES : LARGEST_GSO_PACKETS);
	meter.needs_fine_clock =
	        action->kind == WEIR_DELAY || meter.burst < issued_in(&meter, LONG_BURST_NS);
	meter.lease_floor =
	        meter.burst - MIN(meter.burst / LEASED_SHARE, issued_in(&meter, WEIR_SLOT_LIFE_NS));
	/* What it would lease, it can as well hold back for a moment. */
	if (meter.burst - meter.lease_floor >= weir_parts(unit, in_bytes ? ETH_FRAME_LEN : 1) &&
	    !meter.step_ns)
		meter.least_refusal_ns =
		        weir_scale(meter.burst - meter.lease_floor, &meter.ns_per_part);
	return meter;
}

void meter_allow_stocks(struct weir_meter *meter, enum weir_unit unit, uint32_t cpus)
{
	const int64_t most = MIN(meter->burst / STOCKED_SHARE, issued_in(meter, WEIR_STOCK_NS));

	/* Slow rates stay exact, and a loan's size must be the bucket's true debt. */
	if (!meter->least_refusal_ns || meter->credit || meter->needs_fine_clock)
		return;
	meter->stock = MIN(most / cpus / weir_parts(unit, 1), UINT16_MAX);
	meter->all_stocks = weir_parts(unit, (uint64_t)meter->stock * cpus);
	meter->burst -= meter->all_stocks;
}

void meter_continue(struct weir_meter *meter, const struct weir_meter *previous, uint64_t now)
{
	meter->base = 0;
	if (!previous) {
		/* Far ahead of those words, so that they look full to later revisions too. */
		meter->base = (uint64_t)meter->revision << 59;
		meter->origin = weir_supply(meter, now) - meter->burst;
		meter->kept = 0;
		return;
	}
	meter->origin = weir_supply(previous, now);
	meter->base = meter->origin - weir_supply(meter, now);
	meter->kept = previous->burst;
	meter->former_debt = previous->deepest_debt + issued_in(previous, LONGEST_SWAP_NS);
}
