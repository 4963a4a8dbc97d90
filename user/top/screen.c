#include "top/screen.h"

#include <curses.h>
#include <poll.h>
#include <string.h>

#include "base/scope.h"
#include "top/draw.h"

#define ESCAPE 0x1b
#define DELETE 0x7f
#define ESCAPE_DELAY_MS 50

int screen_open(struct screen *screen, struct error *error)
{
	const char *no_color = getenv("NO_COLOR");

	screen->terminal = newterm(NULL, stdout, stdin);
	if (!screen->terminal)
		return refused(error, "cannot draw on this terminal; set TERM, or pipe the output "
		                      "through cat for plain snapshots");
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	if (!no_color || !*no_color)
		draw_in_color();
	return 0;
}

void screen_close(struct screen *screen)
{
	if (!screen->terminal)
		return;
	endwin();
	delscreen(screen->terminal);
}

/* A character may be several bytes of UTF-8. */
static void erase_character(char *text)
{
	size_t length = strlen(text);

	while (length && (text[--length] & 0xc0) == 0x80)
		;
	text[length] = '\0';
}

static void type_key(struct screen *screen, int key)
{
	char *filter = screen->view->filter;
	const size_t length = strlen(filter);

	if (key == '\n' || key == KEY_ENTER) {
		screen->is_typing = false;
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		erase_character(filter);
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < FILTER_SIZE) {
		filter[length] = (char)key;
		filter[length + 1] = '\0';
	}
}

static void press_key(struct screen *screen, int key)
{
	struct view *view = screen->view;

	switch (key) {
	case 'q':
		screen->is_done = true;
		break;
	case 'p':
	case ' ':
		screen->is_paused = !screen->is_paused;
		break;
	case 's':
	case KEY_RIGHT:
		view->order = (view->order + 1) % ORDERS;
		break;
	case 'S':
	case KEY_LEFT:
		view->order = (view->order + ORDERS - 1) % ORDERS;
		break;
	case 'u':
		view->unit = view->unit == WEIR_PACKETS ? WEIR_BYTES : WEIR_PACKETS;
		break;
	case '/':
		screen->is_typing = true;
		*view->filter = '\0';
		break;
	default:
		break;
	}
}

static bool has_hung_up(void)
{
	struct pollfd input = {.fd = STDIN_FILENO};

	return poll(&input, 1, 0) > 0;
}

bool screen_read_keys(struct screen *screen)
{
	bool any = false;

	for (int key; (key = getch()) != ERR; any = true) {
		if (key == ESCAPE) {
			screen->is_typing = false;
			*screen->view->filter = '\0';
		} else if (screen->is_typing) {
			type_key(screen, key);
		} else {
			press_key(screen, key);
		}
	}
	screen->is_done |= has_hung_up();
	return any;
}
