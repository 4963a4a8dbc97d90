#include "output/hook.h"

#include "output/rules.h"

const char *hook_name(enum weir_hook hook)
{
	return hook == WEIR_XDP ? "xdp" : "tc";
}

void print_hook(const char *label, const struct attachment *attachment)
{
	print_labelled(label, "%s in %s: %s", attachment->name, hook_name(attachment->hook),
	               attachment->hook_reason);
}

void hook_json(struct json *json, const struct attachment *attachment)
{
	json_string(json, "hook", hook_name(attachment->hook));
	json_string(json, "hook_reason", attachment->hook_reason);
}
