/* Lists of every size and density, probed at the edges of their entries. */
#include "rig.h"

#define MOST_ENTRIES 600 /* of each family */

struct entries {
	struct prefix at[2 * MOST_ENTRIES];
	uint32_t count;
};

/* Entries agree in their first `common` bits, and a few are much wider than the rest. */
static void invent(uint64_t *seed, enum weir_family family, struct entries *entries)
{
	uint32_t bits = family_bits(family);
	uint32_t common = one_in(seed, 2) ? 0 : random_below(seed, bits - 8);
	uint32_t shortest = random_between(seed, common + 8, bits);
	struct prefix address = {.family = family, .length = bits};

	for (uint64_t i = 0, count = random_magnitude(seed, MOST_ENTRIES); i < count; i++) {
		for (uint32_t bit = i ? common : 0; bit < bits; bit++)
			address.address[bit / 8] ^= one_in(seed, 2) << (7 - bit % 8);
		entries->at[entries->count++] = prefix_resize(
		        &address,
		        random_between(seed, one_in(seed, 20) ? common + 8 : shortest, bits));
	}
}

static void load(struct rig *rig, const struct entries *entries)
{
	SCOPED_MEMORY char *text = NULL;
	char prefix[PREFIX_TEXT_SIZE];
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (uint32_t i = 0; i < entries->count; i++)
		fprintf(out, "%s%s", i % 200 ? "," : "\nblock ",
		        prefix_format(&entries->at[i], prefix));
	fclose(out);
	rig_load(rig, "%s", text);
}

static void probe(struct rig *rig, const struct entries *entries, struct prefix address)
{
	struct packet packet = PACKET(.from = address);
	char text[PREFIX_TEXT_SIZE];
	bool listed = false;

	for (uint32_t i = 0; i < entries->count; i++)
		listed |= prefix_contains(&entries->at[i], &address);
	if (rig_passes(rig, &packet) == listed)
		fail_msg("%s should %s", prefix_format(&address, text),
		         listed ? "be blocked" : "pass");
}

static struct prefix neighbour(struct prefix address, int step)
{
	for (int byte = address.length / 8 - 1; byte >= 0; byte--) {
		address.address[byte] += step;
		if (address.address[byte] != (step > 0 ? 0 : 0xff))
			break;
	}
	return address;
}

static void probe_edges(struct rig *rig, const struct entries *entries, const struct prefix *entry)
{
	struct prefix first = prefix_resize(entry, family_bits(entry->family));
	struct prefix last = first;

	for (uint32_t bit = entry->length; bit < last.length; bit++)
		last.address[bit / 8] |= 0x80 >> bit % 8;
	probe(rig, entries, neighbour(first, -1));
	probe(rig, entries, first);
	probe(rig, entries, last);
	probe(rig, entries, neighbour(last, 1));
}

static void a_list_blocks_its_entries_and_nothing_beside_them(struct rig *rig)
{
	static struct entries entries;
	uint64_t seed = rig_seed(rig);

	for (uint32_t round = 0; round < scaled(6); round++) {
		entries.count = 0;
		invent(&seed, WEIR_IPV4, &entries);
		invent(&seed, WEIR_IPV6, &entries);
		load(rig, &entries);
		for (uint32_t i = 0; i < entries.count; i++)
			probe_edges(rig, &entries, &entries.at[i]);
	}
}

RIG_TESTS(RIG_TEST(a_list_blocks_its_entries_and_nothing_beside_them, EVERYWHERE));
