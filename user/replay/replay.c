#include "replay/replay.h"

#include <string.h>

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

static void advance_clock(struct replay_summary *summary, uint64_t time_ns)
{
	if (!summary->packets[WEIR_IN] && !summary->packets[WEIR_OUT])
		summary->first_ns = time_ns;
	if (time_ns < summary->last_ns)
		summary->out_of_order++;
	else
		summary->last_ns = time_ns;
}

static int hold(struct held_record *held, const struct record *record, struct error *error)
{
	if (record->header->caplen >= held->room) {
		free(held->data);
		held->room = record->header->caplen + 1;
		held->data = malloc(held->room);
		if (!held->data)
			return out_of_memory(error);
	}
	held->header = *record->header;
	memcpy(held->data, record->data, record->header->caplen);
	held->is_held = true;
	return 0;
}

/* A record survives if any of its segments does. */
static int settle(struct replay *replay, struct held_record *held, enum weir_verdict verdict,
                  struct error *error)
{
	const bool survives = replay->has_passed_segment || verdict != WEIR_DROPPED;
	const struct record record = {&held->header, held->data};

	replay->has_passed_segment = survives && !held->is_held;
	if (!held->is_held)
		return 0;
	held->is_held = false;
	return survives ? survivors_add(&replay->survivors, &record, error) : 0;
}

static int run_batch(struct replay *replay, struct error *error)
{
	struct weir_feed *batch = replay->runner.batch;
	struct trace trace;

	if (runner_run(&replay->runner, error))
		return -1;
	for (uint32_t i = 0; i < batch->count; i++) {
		const struct weir_feed_frame *frame = &batch->frames[i];

		runner_trace(&replay->runner, i, &trace);
		if (sizing_add(replay->sizing, &trace, frame->now, frame->length, error) ||
		    settle(replay, &replay->held[i], trace.verdict, error))
			return -1;
	}
	batch->count = 0;
	return 0;
}

static int queue_packet(struct replay *replay, const struct record *record,
                        const struct packet *packet, struct error *error)
{
	const enum weir_direction direction = sides_direction(&replay->sides, packet);
	const struct segments segments = packet_segments(packet, replay->mtu);
	struct weir_feed *batch = replay->runner.batch;

	advance_clock(&replay->summary, packet->time_ns);
	replay->summary.packets[direction]++;
	replay->summary.segmented += segments.count > 1;
	replay->summary.cut += packet->is_cut;
	for (uint32_t left = segments.count; left > 0; left--) {
		if (batch->count == WEIR_FEED_FRAMES && run_batch(replay, error))
			return -1;

		struct weir_feed_frame *frame = &batch->frames[batch->count++];

		frame->now = replay->summary.last_ns;
		frame->direction = direction;
		frame->length = left > 1 ? segments.length : segments.last_length;
		frame->size = packet_frame(packet, frame->bytes);
	}
	return replay->survivors_path ? hold(&replay->held[batch->count - 1], record, error) : 0;
}

static int run_packets(struct replay *replay, struct error *error)
{
	struct record record;
	struct packet packet;
	int result;

	while ((result = next_packet(replay, "replaying", &record, &packet, error)) > 0)
		if (!is_skipped(replay, &packet) && queue_packet(replay, &record, &packet, error))
			return -1;
	return result ?: run_batch(replay, error);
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
	for (size_t i = 0; i < WEIR_FEED_FRAMES; i++)
		free(replay->held[i].data);
	sizing_free(&replay->sizing);
	runner_close(&replay->runner);
	survivors_close(&replay->survivors);
	capture_close(&replay->capture);
}
