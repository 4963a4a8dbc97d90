#include "framings.h"

#include "base/scope.h"

#define EXTENSIONS(...)                                                                            \
	.extensions = {__VA_ARGS__}, .extension_count = sizeof((char[]){__VA_ARGS__})

const struct framing framings[] = {
        {.name = "plain"},
        {.name = "VLAN", .tags = 1},
        {.name = "802.1ad", .tags = 1, .service_tag = true},
        {.name = "QinQ", .tags = 2, .service_tag = true},
        {.name = "the most tags", .tags = MOST_VLAN_TAGS},
        {.name = "PPPoE", .pppoe = true},
        {.name = "PPPoE in QinQ", .tags = 2, .service_tag = true, .pppoe = true},
        {.name = "one option", .options = 4, EXTENSIONS(IPPROTO_HOPOPTS)},
        {.name = "the longest options",
         .options = 40,
         EXTENSIONS(IPPROTO_DSTOPTS),
         .extension_size = 2048},
        {.name = "a first fragment", .first_fragment = true},
        {.name = "a routing header",
         .options = 8,
         EXTENSIONS(IPPROTO_ROUTING),
         .extension_size = 24},
        {.name = "all at once",
         .tags = MOST_VLAN_TAGS,
         .pppoe = true,
         .first_fragment = true,
         .options = 40,
         EXTENSIONS(IPPROTO_HOPOPTS, IPPROTO_DSTOPTS, IPPROTO_ROUTING, IPPROTO_DSTOPTS),
         .extension_size = 16},
};
const size_t framing_count = ARRAY_SIZE(framings);

struct packet packet_framed(const struct framing *framing, struct flow flow)
{
	struct packet packet = {};

	packet_ethernet(&packet, 0);
	for (int i = 0; i < framing->tags; i++)
		packet_vlan(&packet, i == 0 && framing->service_tag ? ETH_P_8021AD : ETH_P_8021Q,
		            i);
	if (framing->pppoe)
		packet_pppoe(&packet);
	packet_ip(&packet, &flow);
	if (packet.family == WEIR_IPV4)
		packet_options(&packet, framing->options);
	for (int i = 0; packet.family == WEIR_IPV6 && i < framing->extension_count; i++)
		packet_extension(&packet, framing->extensions[i], framing->extension_size ?: 8);
	if (framing->first_fragment)
		packet_fragment(&packet, 0, true);
	packet_transport(&packet, &flow);
	packet_finish(&packet, flow.length);
	return packet;
}
