/* A device, and what runs on its hooks: weir's programs and everyone else's. */
#pragma once

#include "kernel/engine.h"
#include "kernel/seat.h"

enum tenant_kind {
	TENANT_FOREIGN,
	TENANT_ENFORCER, /* a program from engine_load() */
	TENANT_DIVERTER,
};

struct tenant {
	enum tenant_kind kind;
	struct seat seat;
	bool exclusive; /* a filter whose priority cannot hold one of weir's as well */
	uint32_t program_id;
	struct program program;    /* open only for weir's */
	struct engine_stamp stamp; /* of an enforcer */
};

/* In the order in which they run. */
struct tenants {
	struct tenant *at;
	size_t count;
};

struct site {
	struct netlink *netlink;
	struct link link;
	struct tenants lanes[LANES];
	bool has_tcx;
	bool has_other_chains; /* filters that run only when another jumps to them */
};

/* Needs no lock. `site` starts all zero, and needs site_close() even after a failure. */
int site_survey(struct netlink *netlink, unsigned int ifindex, struct site *site,
                struct error *error);
void site_close(struct site *site);

/* The first of that kind to run, or NULL. */
const struct tenant *site_first(const struct site *site, enum lane lane, enum tenant_kind kind);
/* An enforcer of the latest generation, or NULL if there is none. */
const struct tenant *site_newest(const struct site *site);
/* Whether a change was cut short, so that enforcers of several generations remain. */
bool site_is_mixed(const struct site *site);
/* The first foreign tenant that sees packets before `tenant` does, or NULL. */
const struct tenant *site_ahead_of(const struct site *site, const struct tenant *tenant);

#define TENANT_TEXT_SIZE 48
/* Names a foreign tenant as tc or bpftool would find it. Returns `text`. */
const char *tenant_describe(const struct tenant *tenant, char text[TENANT_TEXT_SIZE]);

#define FOR_EACH_TENANT(tenant, tenants)                                                           \
	for (const struct tenant *(tenant) = (tenants)->at;                                        \
	     (tenant) && (tenant) < (tenants)->at + (tenants)->count; (tenant)++)
