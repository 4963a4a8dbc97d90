#include "policy/pairing.h"

#include <string.h>

#include "base/scope.h"

struct link {
	uint32_t next;
	uint32_t hash;
};

/* A chained hash table of a policy's rules. */
struct rule_index {
	const struct policy *policy;
	const struct likeness *likeness;
	uint32_t mask;
	uint32_t *heads;
	struct link *links; /* by rule */
};

struct pairing {
	const struct policy *current;
	const struct policy *next;
	uint32_t *pairs; /* by rule of `next` */
	bool *used;      /* by rule of `current` */
	uint32_t count;
};

static void index_free(const struct rule_index *index)
{
	free(index->heads);
	free(index->links);
}

static bool index_allocate(struct rule_index *index, uint32_t expected)
{
	while (index->mask < expected)
		index->mask = index->mask * 2 + 1;

	const size_t size = ((size_t)index->mask + 1) * sizeof(*index->heads);
	index->heads = bulk_alloc(size);
	index->links = bulk_alloc(index->policy->count * sizeof(*index->links));
	if (!index->heads || !index->links)
		return false;
	memset(index->heads, 0xff, size); /* NO_RULE */
	return true;
}

static void index_add(struct rule_index *index, uint32_t rule, uint32_t hash)
{
	uint32_t *head = &index->heads[hash & index->mask];

	index->links[rule] = (struct link){*head, hash};
	*head = rule;
}

/* Takes a rule that is like `rule` out of the index. Returns it, or NO_RULE. */
static uint32_t index_take(struct rule_index *index, const struct rule *rule, uint32_t hash)
{
	for (uint32_t *at = &index->heads[hash & index->mask]; *at != NO_RULE;
	     at = &index->links[*at].next) {
		const uint32_t found = *at;

		if (index->links[found].hash == hash &&
		    index->likeness->same(&index->policy->rules[found], rule)) {
			*at = index->links[found].next;
			return found;
		}
	}
	return NO_RULE;
}

static void pair(struct pairing *pairing, uint32_t before, uint32_t after)
{
	pairing->pairs[after] = before;
	pairing->used[before] = true;
	pairing->count++;
}

static bool pair_if_like(struct pairing *pairing, const struct likeness *likeness, uint32_t before,
                         uint32_t after)
{
	if (!likeness->same(&pairing->current->rules[before], &pairing->next->rules[after]))
		return false;
	pair(pairing, before, after);
	return true;
}

/* Most changes leave the rules before and after them in place, and those need no hashing. */
static void pair_ends(struct pairing *pairing, const struct likeness *likeness)
{
	uint32_t before = pairing->current->count;
	uint32_t after = pairing->next->count;
	uint32_t head = 0;

	while (head < before && head < after && pair_if_like(pairing, likeness, head, head))
		head++;
	while (head < before && head < after && pair_if_like(pairing, likeness, --before, --after))
		;
}

static bool pair_rest(struct pairing *pairing, const struct likeness *likeness)
{
	const struct policy *current = pairing->current;
	const struct policy *next = pairing->next;
	SCOPED(index_free) struct rule_index index = {.policy = current, .likeness = likeness};

	if (pairing->count == current->count || pairing->count == next->count)
		return true;
	if (!index_allocate(&index, current->count - pairing->count))
		return false;
	for (uint32_t i = current->count; i--;)
		if (!pairing->used[i])
			index_add(&index, i, (uint32_t)likeness->hash(&current->rules[i]));
	for (uint32_t i = 0; i < next->count; i++) {
		if (pairing->pairs[i] != NO_RULE)
			continue;

		const struct rule *rule = &next->rules[i];
		const uint32_t found = index_take(&index, rule, (uint32_t)likeness->hash(rule));
		if (found != NO_RULE)
			pair(pairing, found, i);
	}
	return true;
}

uint32_t *pair_rules(const struct policy *current, const struct policy *next,
                     const struct likeness *const *likenesses)
{
	SCOPED_MEMORY uint32_t *pairs = bulk_alloc(next->count * sizeof(*pairs));
	SCOPED_MEMORY bool *used = calloc(current->count + 1, sizeof(*used));
	struct pairing pairing = {current, next, pairs, used, 0};

	if (!pairs || !used)
		return NULL;
	for (uint32_t i = 0; i < next->count; i++)
		pairs[i] = NO_RULE;
	pair_ends(&pairing, *likenesses);
	for (; *likenesses; likenesses++)
		if (!pair_rest(&pairing, *likenesses))
			return NULL;
	return TAKE(pairs);
}

static void describe_twin(const struct rule *first, struct error *error)
{
	error_set(error, STATUS_BAD_INPUT, "line %u has the same %s", first->line,
	          first->name ? "name and direction: rename one of the two"
	                      : "verb and match: make the two one rule, or give one a name");
}

int refuse_twins(const struct policy *policy, const char *file_name, struct error *error)
{
	SCOPED(index_free) struct rule_index index = {.policy = policy, .likeness = &by_identity};

	if (!index_allocate(&index, policy->count))
		return out_of_memory(error);
	for (uint32_t i = 0; i < policy->count; i++) {
		const struct rule *rule = &policy->rules[i];
		const uint32_t hash = (uint32_t)by_identity.hash(rule);
		const uint32_t twin = index_take(&index, rule, hash);

		if (twin != NO_RULE) {
			describe_twin(&policy->rules[twin], error);
			return failed_in(error, "%s:%u", file_name, rule->line);
		}
		index_add(&index, i, hash);
	}
	return 0;
}
