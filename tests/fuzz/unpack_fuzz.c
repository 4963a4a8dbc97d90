/*
 * Any stored policy is refused, or is sound. Random bytes would rarely get past the header, so the
 * input is a policy's text, a NUL, and damage to do to its stored form, three bytes at a time.
 */
#include "harness.h"

static void try_unpacking(const uint8_t *bytes, size_t size)
{
	SCOPED_MEMORY void *exact = malloc(size ?: 1); /* so that ASan sees a read past the end */
	SCOPED_POLICY policy = {0};
	char text[RULE_TEXT_SIZE];
	struct error error;

	if (policy_unpack(memcpy(exact, bytes, size), size, &policy, &error))
		return;
	for (uint32_t i = 0; i < policy.count; i++)
		rule_format(&policy.rules[i], RULE_SHOWN, text);
	check_policy(&policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED_MEMORY char *text = text_of(data, size);
	SCOPED_POLICY policy = {0};
	struct error error;
	size_t packed_size;

	try_unpacking(data, size);
	if (policy_parse(text, &policy, &error))
		return 0;

	SCOPED_MEMORY uint8_t *packed = packed_form(&policy, &packed_size);
	for (size_t i = strlen(text) + 1; i + 3 <= size; i += 3) {
		const size_t offset = (size_t)(data[i] << 8 | data[i + 1]) % packed_size;
		const uint8_t before = packed[offset];

		try_unpacking(packed, offset);
		packed[offset] = data[i + 2];
		try_unpacking(packed, packed_size);
		/* Some damage stays, to meet the next. */
		if (data[i] & 0x80)
			packed[offset] = before;
	}
	return 0;
}
