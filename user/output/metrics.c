#include "output/metrics.h"

#include "output/counters.h"
#include "policy/format.h"

enum {
	BUILD_INFO,
	UP,
	PACKETS,
	BYTES,
	RULE_PACKETS,
	RULE_BYTES,
	RULES,
	TABLE_USED,
	TABLE_SIZE,
	OVERFLOW,
	MALFORMED,
	BANS,
	LOST_EVENTS,
};

static const struct metric metrics[] = {
        [BUILD_INFO] = {"weir_build_info", "gauge", "Always 1, with weir's version as a label."},
        [UP] = {"weir_up", "gauge", "1 if every rule is enforced and the counters can be read."},
        [PACKETS] = {"weir_packets_total", "counter", "Packets on the interface, by verdict."},
        [BYTES] = {"weir_bytes_total", "counter", "Bytes on the interface, by verdict."},
        [RULE_PACKETS] = {"weir_rule_packets_total", "counter", "Packets that a rule governed."},
        [RULE_BYTES] = {"weir_rule_bytes_total", "counter", "Bytes that a rule governed."},
        [RULES] = {"weir_rules", "gauge", "Rules in the policy."},
        [TABLE_USED] = {"weir_table_sources", "gauge", "Sources in the bucket table."},
        [TABLE_SIZE] = {"weir_table_capacity_sources", "gauge", "Sources that the table can hold."},
        [OVERFLOW] = {"weir_overflow_packets_total", "counter",
                      "Packets whose source had no room in the table."},
        [MALFORMED] = {"weir_malformed_packets_total", "counter",
                       "Packets dropped for too many VLAN tags or a broken IP header."},
        [BANS] = {"weir_bans_total", "counter", "Bans imposed."},
        [LOST_EVENTS] = {"weir_lost_events_total", "counter", "Events that were not queued."},
};

_Static_assert(ARRAY_SIZE(metrics) <= MAX_METRICS, "raise MAX_METRICS");

void metrics_start(struct exposition *exposition, bool as_json)
{
	*exposition = (struct exposition){
	        .metrics = metrics, .count = ARRAY_SIZE(metrics), .as_json = as_json};
	exposition_add(exposition, BUILD_INFO, (struct label[]){{"version", WEIR_VERSION}, {0}}, 1);
}

/* Series that can only ever be zero are left out: with many rules they would be most of the page.
 */
static bool can_give(const struct rule *rule, enum weir_verdict verdict)
{
	static const enum weir_verdict of_action[] = {
	        [WEIR_DROP] = WEIR_DROPPED,      [WEIR_MARK] = WEIR_MARKED,
	        [WEIR_DSCP] = WEIR_MARKED,       [WEIR_ECN] = WEIR_MARKED,
	        [WEIR_DELAY] = WEIR_DELAYED,     [WEIR_BAN] = WEIR_DROPPED,
	        [WEIR_MONITOR] = WEIR_MONITORED,
	};
	const enum weir_action action = rule->action.kind;

	if (rule->verb != WEIR_LIMIT)
		return verdict == (rule->verb == WEIR_ALLOW ? WEIR_PASSED : WEIR_DROPPED);
	return verdict == WEIR_PASSED || verdict == of_action[action] ||
	       (verdict == WEIR_DROPPED && (action == WEIR_ECN || action == WEIR_DELAY));
}

static void add_rule(struct exposition *exposition, const char *device, const struct engine *engine,
                     uint32_t index)
{
	const struct rule *rule = &engine_policy(engine)->rules[index];
	struct rule_reading reading;
	char identity[RULE_TEXT_SIZE];

	engine_read_rule(engine, index, &reading);
	rule_format(rule, RULE_IDENTITY, identity);
	for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++) {
		const struct weir_count *count = &reading.tally.of[verdict];
		const struct label labels[] = {
		        {"interface", device},
		        {"direction", direction_name(rule->match.direction)},
		        {"rule", identity},
		        {"verdict", verdict_name(verdict)},
		        {rule->name ? "name" : NULL, rule->name},
		        {0},
		};

		if (!count->packets && !can_give(rule, verdict))
			continue;
		exposition_add(exposition, RULE_PACKETS, labels, count->packets);
		exposition_add(exposition, RULE_BYTES, labels, count->bytes);
	}
}

static void add_direction(struct exposition *exposition, const char *device,
                          enum weir_direction direction, const struct weir_tally *tally)
{
	for (int verdict = 0; verdict < WEIR_VERDICTS; verdict++) {
		const struct label labels[] = {
		        {"interface", device},
		        {"direction", direction_name(direction)},
		        {"verdict", verdict_name(verdict)},
		        {0},
		};

		exposition_add(exposition, PACKETS, labels, tally->of[verdict].packets);
		exposition_add(exposition, BYTES, labels, tally->of[verdict].bytes);
	}
}

void metrics_add(struct exposition *exposition, const char *device,
                 const struct attachment *attachment)
{
	const struct engine *engine = attachment->engine;
	const struct label labels[] = {{"interface", device}, {0}};
	const bool is_readable = engine && engine_is_readable(engine);
	struct interface_reading reading;

	exposition_add(exposition, UP, labels, is_readable && !*attachment->fault);
	if (!is_readable)
		return;
	engine_read_interface(engine, &reading);
	exposition_add(exposition, RULES, labels, engine_policy(engine)->count);
	exposition_add(exposition, TABLE_USED, labels, reading.table_used);
	exposition_add(exposition, TABLE_SIZE, labels, reading.table_size);
	exposition_add(exposition, OVERFLOW, labels, reading.overflow_packets);
	exposition_add(exposition, MALFORMED, labels, reading.malformed_packets);
	exposition_add(exposition, BANS, labels, reading.bans);
	exposition_add(exposition, LOST_EVENTS, labels, reading.lost_events);
	for (int direction = 0; direction < WEIR_DIRECTIONS; direction++)
		add_direction(exposition, device, direction, &reading.tally[direction]);
	for (uint32_t rule = 0; rule < engine_policy(engine)->count; rule++)
		add_rule(exposition, device, engine, rule);
}
