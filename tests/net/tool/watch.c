#include <arpa/inet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <string.h>

#include "base/scope.h"
#include "traffic.h"

#define POLL_MS 100

/* TCP has its ports where UDP does. */
union headers {
	struct {
		struct iphdr ip;
		struct udphdr ports;
	} v4;
	struct {
		struct ip6_hdr ip;
		struct udphdr ports;
	} v6;
};

/* Unlike tcpdump's, a socket bound to one protocol gets only what tc ingress lets by. */
static int listen_on(int fd, const char *device, uint16_t ethertype)
{
	struct sockaddr_ll link = {.sll_family = AF_PACKET,
	                           .sll_protocol = htons(ethertype),
	                           .sll_ifindex = (int)if_nametoindex(device)};
	int room = 1 << 28;
	int on = 1;

	if (fd < 0 || !link.sll_ifindex ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof(on)) < 0 ||
	    bind(fd, (struct sockaddr *)&link, sizeof(link)) < 0)
		return failed("%s", device);
	return 0;
}

/* Returns the packet's whole length. */
static ssize_t receive(int fd, union headers *headers, struct timespec *when)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(*when))];
	struct iovec part = {headers, sizeof(*headers)};
	struct msghdr message = {.msg_iov = &part,
	                         .msg_iovlen = 1,
	                         .msg_control = control,
	                         .msg_controllen = sizeof(control)};
	ssize_t length = recvmsg(fd, &message, MSG_TRUNC);

	if (length < 0)
		return failed("receive");
	memcpy(when, CMSG_DATA((struct cmsghdr *)control), sizeof(*when));
	return length;
}

/* Returns how many lines it printed. */
static int report_one(int fd, uint16_t port)
{
	union headers got = {0};
	struct timespec when;
	char from[INET6_ADDRSTRLEN];
	char to[INET6_ADDRSTRLEN];
	ssize_t length = receive(fd, &got, &when);
	bool ipv4 = got.v4.ip.version == 4;
	int family = ipv4 ? AF_INET : AF_INET6;

	if (length < 0)
		return -1;
	if (ntohs(ipv4 ? got.v4.ports.dest : got.v6.ports.dest) != port)
		return 0;
	inet_ntop(family, ipv4 ? (void *)&got.v4.ip.saddr : &got.v6.ip.ip6_src, from, sizeof(from));
	inet_ntop(family, ipv4 ? (void *)&got.v4.ip.daddr : &got.v6.ip.ip6_dst, to, sizeof(to));
	printf("%ld.%06ld %s %s %zd %u\n", when.tv_sec, when.tv_nsec / 1000, from, to, length,
	       ipv4 ? got.v4.ip.tos : ntohl(got.v6.ip.ip6_flow) >> 20 & 0xff);
	return 1;
}

static int report_all(struct pollfd sockets[WEIR_FAMILIES], const struct options *options)
{
	uint64_t end = now_ns() + options->seconds * NS_PER_S;
	uint64_t left = options->count ? options->count : UINT64_MAX;

	while (left && now_ns() < end) {
		if (poll(sockets, WEIR_FAMILIES, 0) <= 0) {
			fflush(stdout);
			if (stopping)
				break;
			poll(sockets, WEIR_FAMILIES, POLL_MS);
			continue;
		}

		int ready = sockets[sockets[WEIR_IPV4].revents ? WEIR_IPV4 : WEIR_IPV6].fd;
		int printed = report_one(ready, options->dport);

		if (printed < 0)
			return -1;
		left -= printed;
	}
	return 0;
}

int traffic_watch(const struct options *options)
{
	SCOPED_FD int ipv4 = socket(AF_PACKET, SOCK_DGRAM, 0);
	SCOPED_FD int ipv6 = socket(AF_PACKET, SOCK_DGRAM, 0);
	struct pollfd sockets[] = {{ipv4, POLLIN, 0}, {ipv6, POLLIN, 0}};

	if (listen_on(ipv4, options->device, ETHERTYPE_IP) < 0 ||
	    listen_on(ipv6, options->device, ETHERTYPE_IPV6) < 0)
		return -1;
	fputs("listening\n", stderr);
	return report_all(sockets, options);
}
