#include "policy/claim.h"

#include "base/scope.h"
#include "policy/arena.h"

static inline bool precedes(const struct claim *a, const struct claim *b)
{
	if (a->family != b->family)
		return a->family < b->family;
	if (a->high != b->high)
		return a->high < b->high;
	if (a->low != b->low)
		return a->low < b->low;
	return a->length < b->length;
}

/* Merges the sorted runs before and after `middle`, the second of which is no longer. */
static void merge(struct claim *first, struct claim *middle, struct claim *end, struct claim *spare)
{
	if (!precedes(middle, middle - 1))
		return;

	const struct claim *left = middle;
	const struct claim *right = spare + (end - middle);

	memcpy(spare, middle, (size_t)(end - middle) * sizeof(*spare));
	while (left > first && right > spare) {
		/* Without a branch, which random input would mispredict half the time. */
		const bool take_left = precedes(right - 1, left - 1);

		*--end = *((take_left ? left : right) - 1);
		left -= take_left;
		right -= !take_left;
	}
	memcpy(first, spare, (size_t)(right - spare) * sizeof(*spare));
}

int claims_sort(struct claim *claims, size_t count, struct error *error)
{
	SCOPED_MEMORY struct claim *spare = bulk_alloc(count / 2 * sizeof(*spare));

	if (!spare)
		return out_of_memory(error);
	/* Runs of equal size are merged as soon as both exist, while they are still in the cache.
	 */
	for (size_t done = 2; done <= count; done += 2)
		for (size_t run = 1; !(done & run); run *= 2)
			merge(claims + done - 2 * run, claims + done - run, claims + done, spare);
	/* That leaves a run for each bit of `count`, the longest first. */
	for (size_t middle = count & (count - 1); middle; middle &= middle - 1)
		merge(claims + (middle & (middle - 1)), claims + middle, claims + count, spare);
	return 0;
}
