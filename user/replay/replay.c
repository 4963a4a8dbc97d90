#include "replay/replay.h"

#include "base/scope.h"
#include "base/waiting.h"
#include "replay/survey.h"

#define PACKETS_BETWEEN_CHECKS 65536

/* Returns 1, 0 at the end, or -1. */
static int next_packet(struct replay *replay, const char *stage, struct record *record,
                       struct packet *packet, struct error *error)
{
	struct capture *capture = &replay->capture;
	const int result = capture_next(capture, record, error);

	if (stop_requested())
		return refused(error, "interrupted");
	if (result <= 0)
		return result;
	if (replay->on_progress && capture->packets_read % PACKETS_BETWEEN_CHECKS == 0)
		replay->on_progress(stage, capture);
	packet_decode(capture->link_type, record, packet);
	return 1;
}

static int find_sides(struct replay *replay, struct error *error)
{
	if (replay->sides.is_stated || link_records_direction(replay->capture.link_type))
		return 0;

	SCOPED_MEMORY struct survey *survey = survey_create();
	struct record record;
	struct packet packet;
	int result;

	if (!survey)
		return out_of_memory(error);
	while ((result = next_packet(replay, "surveying", &record, &packet, error)) > 0)
		survey_add(survey, &packet);
	if (result < 0)
		return -1;
	if (survey_conclude(survey, &replay->sides, error))
		return failed_in(error, "%s", replay->capture.name);
	return capture_rewind(&replay->capture, error);
}

static bool is_skipped(struct replay *replay, const struct packet *packet)
{
	struct replay_summary *summary = &replay->summary;

	if (replay->ifindex && packet->ifindex != replay->ifindex) {
		summary->elsewhere++;
		return true;
	}
	if (repeats_check(&replay->repeats, packet)) {
		summary->repeated++;
		return true;
	}
	summary->first_ifindex = summary->first_ifindex ?: packet->ifindex;
	summary->spans_interfaces |= packet->ifindex != summary->first_ifindex;
	return false;
}

static void advance_clock(struct replay *replay, uint64_t time_ns)
{
	struct replay_summary *summary = &replay->summary;

	if (!summary->packets[WEIR_IN] && !summary->packets[WEIR_OUT])
		summary->first_ns = time_ns;
	if (time_ns < summary->last_ns)
		summary->out_of_order++;
	else
		summary->last_ns = time_ns;
	engine_set_clock(replay->runner.engine, summary->last_ns);
}

/* Returns whether any of the packet got through, or -1. */
static int run_packet(struct replay *replay, const struct packet *packet, struct error *error)
{
	const enum weir_direction direction = sides_direction(&replay->sides, packet);
	const struct segments segments = packet_segments(packet, replay->mtu);
	uint8_t frame[FRAME_MAX];
	const uint32_t size = packet_frame(packet, frame);
	bool survives = false;
	struct trace trace;

	advance_clock(replay, packet->time_ns);
	replay->summary.packets[direction]++;
	replay->summary.segmented += segments.count > 1;
	replay->summary.cut += packet->is_cut;
	for (uint32_t left = segments.count; left > 0; left--) {
		const uint32_t length = left > 1 ? segments.length : segments.last_length;

		engine_set_frame_length(replay->runner.engine, length);
		if (runner_run(&replay->runner, direction, frame, size, &trace, error) ||
		    sizing_add(replay->sizing, &trace, replay->summary.last_ns, length, error))
			return -1;
		survives |= trace.verdict != WEIR_DROPPED;
	}
	return survives;
}

static int run_packets(struct replay *replay, struct error *error)
{
	struct record record;
	struct packet packet;
	int result;

	while ((result = next_packet(replay, "replaying", &record, &packet, error)) > 0) {
		const int survives =
		        is_skipped(replay, &packet) ? 0 : run_packet(replay, &packet, error);

		if (survives < 0 || (survives && replay->survivors_path &&
		                     survivors_add(&replay->survivors, &record, error)))
			return -1;
	}
	return result;
}

static int open_capture(struct replay *replay, const char *path, struct error *error)
{
	const struct capture *capture = &replay->capture;
	const struct sides *sides = &replay->sides;

	if (capture_open(path, !sides->is_stated, &replay->capture, error) ||
	    packet_check_link(capture, error))
		return -1;
	if (replay->ifindex && capture->link_type != DLT_LINUX_SLL2)
		return bad_input(error, "%s does not record interfaces; leave out --ifindex",
		                 capture->name);
	if (sides->local.mac_count + sides->remote.mac_count && capture->link_type != DLT_EN10MB)
		return bad_input(error,
		                 "%s is not an Ethernet capture; give IP addresses, not MACs",
		                 capture->name);
	return 0;
}

int replay_run(struct replay *replay, const char *capture_path, const char *policy_path,
               struct error *error)
{
	if (open_capture(replay, capture_path, error) ||
	    runner_open(replay->sides.plan, &replay->runner, error))
		return -1;
	catch_stop_signals();
	if (replay->survivors_path && survivors_open(replay->survivors_path, &replay->capture,
	                                             policy_path, &replay->survivors, error))
		return -1;
	replay->sizing = sizing_create(replay->sides.plan->policy);
	if (!replay->sizing)
		return out_of_memory(error);
	if (find_sides(replay, error) || run_packets(replay, error))
		return -1;
	sizing_finish(replay->sizing);
	return replay->survivors_path ? survivors_finish(&replay->survivors, error) : 0;
}

void replay_close(struct replay *replay)
{
	sizing_free(&replay->sizing);
	runner_close(&replay->runner);
	survivors_close(&replay->survivors);
	capture_close(&replay->capture);
}
