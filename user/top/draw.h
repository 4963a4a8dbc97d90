/* What `top` shows on a terminal. */
#pragma once

#include "top/screen.h"

/* Does nothing on a terminal without colours. */
void draw_in_color(void);
int draw_screen(const struct screen *screen, struct error *error);
