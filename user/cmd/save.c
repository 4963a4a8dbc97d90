#include "cmd/command.h"
#include "cmd/device.h"
#include "output/rules.h"
#include "policy/format.h"

static int run(const struct invocation *call, struct error *error)
{
	SCOPED_ATTACHMENT struct attachment attachment = {0};

	if (open_attached(call->words[0], ACCESS_READ, &attachment, error) < 0)
		return -1;

	const struct policy *policy = engine_policy(attachment.engine);

	if (!call->json) {
		policy_write(policy, stdout);
		return 0;
	}
	json_begin_object(call->json, NULL);
	json_string(call->json, "interface", attachment.name);
	policy_members(call->json, policy);
	json_end(call->json);
	return 0;
}

const struct command save_command = {
        .name = "save",
        .usage = "DEV",
        .summary = "print the policy as a file for apply",
        .help = "Print the interface's settings and rules, with every default filled in. A list\n"
                "is printed as its absolute path. weir@DEV.service applies /etc/weir/DEV.conf\n"
                "whenever the interface appears.\n",
        .examples = {"weir save eth0 > /etc/weir/eth0.conf"},
        .min_words = 1,
        .max_words = 1,
        .run = run,
};
