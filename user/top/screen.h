/* `top` on a terminal: taking it over, and the keys. */
#pragma once

#include "top/view.h"

/* Starts with only `view` set, and needs screen_close() even after a failure. */
struct screen {
	struct view *view;
	void *terminal;
	bool is_paused;
	bool is_typing; /* keys go to the filter */
	bool is_done;
};

int screen_open(struct screen *screen, struct error *error);
void screen_close(struct screen *screen);

/* Acts on the keys that have been pressed, and on a new size. Returns whether there were any. */
bool screen_read_keys(struct screen *screen);
