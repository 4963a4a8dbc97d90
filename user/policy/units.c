#include "policy/units.h"

#include <stdbool.h>

const struct unit packet_rate_units[] = {
        {"pps", 1, true},
        {"kpps", 1000, true},
        {"mpps", 1000000, true},
        {0},
};

const struct unit bit_units[] = {
        {"bit", 1, true},
        {"kbit", 1000, true},
        {"mbit", 1000000, true},
        {"gbit", 1000000000, true},
        {"tbit", 1000000000000, true},
        {"kibit", KIB, false},
        {"mibit", MIB, false},
        {"gibit", GIB, false},
        {"tibit", 1024 * GIB, false},
        {0},
};

const struct unit byte_units[] = {
        {"bytes", 8, true},
        {"kbytes", 8 * KIB, true},
        {"mbytes", 8 * MIB, true},
        {"gbytes", 8 * GIB, true},
        {0},
};

/* In a size, unlike a rate, tc's kbit is 1024 bits. */
const struct unit size_units[] = {
        {"b", 1, true},           {"kb", KIB, true},        {"mb", MIB, true},
        {"gb", GIB, true},        {"k", KIB, false},        {"m", MIB, false},
        {"g", GIB, false},        {"kbit", KIB / 8, false}, {"mbit", MIB / 8, false},
        {"gbit", GIB / 8, false}, {"bytes", 1, false},      {"kbytes", KIB, false},
        {"mbytes", MIB, false},   {"gbytes", GIB, false},   {0},
};

const struct unit time_units[] = {
        {"ms", NS_PER_MS, true},         {"s", NS_PER_S, true},
        {"min", NS_PER_MIN, true},       {"h", NS_PER_HOUR, true},
        {"d", NS_PER_DAY, true},         {"sec", NS_PER_S, false},
        {"second", NS_PER_S, false},     {"seconds", NS_PER_S, false},
        {"minute", NS_PER_MIN, false},   {"minutes", NS_PER_MIN, false},
        {"hour", NS_PER_HOUR, false},    {"hours", NS_PER_HOUR, false},
        {"day", NS_PER_DAY, false},      {"days", NS_PER_DAY, false},
        {"week", 7 * NS_PER_DAY, false}, {0},
};
