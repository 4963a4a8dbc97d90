#include "policy/format.h"

#include "policy/keywords.h"
#include "policy/words.h"

static void pen_prefix(struct pen *pen, const struct prefix *prefix)
{
	char text[PREFIX_TEXT_SIZE];

	pen_text(pen, prefix_format(prefix, text));
}

/* A comma is doubled, since a single one would end the path. */
static void pen_path(struct pen *pen, const char *path)
{
	const char *quote = needs_quotes(path) ? "\"" : "";

	pen_text(pen, quote);
	for (const char *comma; (comma = strchr(path, ',')); path = comma + 1) {
		pen_escaped(pen, path, (size_t)(comma - path));
		pen_text(pen, ",,");
	}
	pen_escaped(pen, path, strlen(path));
	pen_text(pen, quote);
}

static void pen_list(struct pen *pen, const struct list *list, enum rule_style style)
{
	pen_text(pen, "@");
	pen_path(pen, list->path);
	if (style == RULE_SHOWN) {
		pen_text(pen, " (");
		pen_number(pen, list->count);
		pen_text(pen, list->count == 1 ? " prefix)" : " prefixes)");
	}
}

static void pen_who(struct pen *pen, const struct who *who, enum rule_style style)
{
	if (who_is_any(who)) {
		pen_word(pen, "any");
		return;
	}
	for (uint32_t i = 0; i < who->prefix_count + who->list_count; i++) {
		pen_text(pen, i ? "," : " ");
		if (i < who->prefix_count)
			pen_prefix(pen, &who->prefixes[i]);
		else
			pen_list(pen, &who->lists[i - who->prefix_count], style);
	}
}

static void pen_ports(struct pen *pen, const struct ports *ports, int side)
{
	if (ports->count)
		pen_word(pen, keyword_name(port_keywords, side));
	for (uint32_t i = 0; i < ports->count; i++) {
		pen_text(pen, i ? "," : " ");
		pen_number(pen, ports->ranges[i].first);
		if (ports->ranges[i].last != ports->ranges[i].first) {
			pen_text(pen, "-");
			pen_number(pen, ports->ranges[i].last);
		}
	}
}

static void pen_selector(struct pen *pen, const struct selector *selector)
{
	const char *protocol = keyword_name(protocol_keywords, selector->protocol);

	if (protocol) {
		pen_word(pen, protocol);
	} else if (selector->protocol < PROTOCOL_ANY) {
		pen_word(pen, "proto ");
		pen_number(pen, selector->protocol);
	}
	if (selector->syn)
		pen_word(pen, "syn");
	for (int side = 0; side < WEIR_SIDES; side++)
		pen_ports(pen, &selector->ports[side], side);
}

static void pen_match(struct pen *pen, const struct match *match, enum rule_style style)
{
	pen_word(pen, direction_name(match->direction));
	pen_word(pen, side_name(match->side));
	pen_who(pen, &match->who, style);
	if (match->filtered) {
		pen_word(pen, side_name(!match->side));
		pen_text(pen, " ");
		pen_prefix(pen, &match->filter);
	}
	pen_selector(pen, &match->selector);
}

static void pen_per(struct pen *pen, const uint8_t per[WEIR_FAMILIES])
{
	const char *lead = " per /";

	for (int family = 0; family < WEIR_FAMILIES; family++) {
		if (per[family] == PER_DEFAULT)
			continue;
		pen_text(pen, lead);
		pen_number(pen, per[family]);
		lead = ",/";
	}
}

static void pen_rates(struct pen *pen, const struct rate rates[WEIR_UNITS])
{
	char text[QUANTITY_TEXT_SIZE];

	for (int unit = 0; unit < WEIR_UNITS; unit++) {
		const struct rate *rate = &rates[unit];

		if (rate->amount)
			pen_word(pen, rate_format(rate, unit, text));
		if (rate->burst) {
			pen_word(pen, "burst");
			pen_word(pen, burst_format(rate->burst, unit, text));
		}
		if (rate->stepped)
			pen_word(pen, "stepped");
	}
}

static void pen_action(struct pen *pen, const struct action *action)
{
	const char *class = keyword_name(dscp_keywords, action->dscp);
	char text[QUANTITY_TEXT_SIZE];

	pen_word(pen, action_name(action->kind));
	if (action->kind == WEIR_MARK) {
		snprintf(text, sizeof(text), "%#x/%#x", action->mark, action->mark_mask);
		if (action->mark_mask == UINT32_MAX)
			*strchrnul(text, '/') = '\0';
		pen_word(pen, text);
	} else if (action->kind == WEIR_DSCP) {
		snprintf(text, sizeof(text), "%u", action->dscp);
		pen_word(pen, class ?: text);
	} else if (action->kind == WEIR_DELAY || action->kind == WEIR_BAN) {
		pen_word(pen, time_format(action->time_ns, text));
	}
}

static void pen_limit(struct pen *pen, const struct rule *rule, enum rule_style style)
{
	pen_per(pen, rule->per);
	if (style != RULE_IDENTITY) {
		pen_rates(pen, rule->own);
		if (has_rate(rule->total))
			pen_word(pen, "total");
		pen_rates(pen, rule->total);
	}
	if (style != RULE_IDENTITY || rule_monitors(rule))
		pen_action(pen, &rule->action);
}

static void pen_rule(struct pen *pen, const struct rule *rule, enum rule_style style)
{
	pen_text(pen, verb_name(rule->verb));
	pen_match(pen, &rule->match, style);
	if (rule->verb == WEIR_LIMIT)
		pen_limit(pen, rule, style);
	if (rule->name) {
		const char *quote = needs_quotes(rule->name) ? "\"" : "";

		pen_word(pen, "name");
		pen_word(pen, quote);
		pen_escaped(pen, rule->name, strlen(rule->name));
		pen_text(pen, quote);
	}
}

/* Ends a text that has filled its buffer with an ellipsis, between two characters. */
static void mark_cut(struct pen *pen)
{
	if (pen->at < pen->last)
		return;
	pen->at -= strlen("...");
	while ((*pen->at & 0xc0) == 0x80)
		pen->at--;
	pen_text(pen, "...");
}

char *rule_format(const struct rule *rule, enum rule_style style, char text[RULE_TEXT_SIZE])
{
	struct pen pen = pen_on(text, RULE_TEXT_SIZE);

	pen_rule(&pen, rule, style);
	mark_cut(&pen);
	return text;
}

char *rule_cite(const struct rule *rule, char text[RULE_CITATION_SIZE])
{
	char words[RULE_CITATION_SIZE - sizeof("line 4294967295 ()")];
	struct pen pen = pen_on(words, sizeof(words));

	pen_rule(&pen, rule, RULE_SAVED);
	mark_cut(&pen);
	if (rule->line)
		snprintf(text, RULE_CITATION_SIZE, "line %u (%s)", rule->line, words);
	else
		snprintf(text, RULE_CITATION_SIZE, "\"%s\"", words);
	return text;
}

void policy_write(const struct policy *policy, FILE *out)
{
	char text[RULE_TEXT_SIZE];

	if (policy->settings.sources)
		fprintf(out, "attach mode %s sources %u\n", mode_name(policy->settings.mode),
		        policy->settings.sources);
	for (uint32_t i = 0; i < policy->count; i++) {
		fputs(rule_format(&policy->rules[i], RULE_SAVED, text), out);
		fputc('\n', out);
	}
}
