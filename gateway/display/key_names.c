#include "display/key_names.h"

#include <X11/keysym.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <xkbcommon/xkbcommon.h>

#include "util/text.h"

enum {
    MAX_NAME = 48,
    UNICODE_KEYSYMS = 0x1000000,
};

/* Key names beside X's own: in lower case, without separators, and with a space on either side. */
static const struct {
    uint32_t keysym;
    const char *names;
} aliases[] = {
    {XK_Control_L, " ctrl control ctl ctrlleft controlleft leftctrl "},
    {XK_Control_R, " ctrlright controlright rightctrl "},
    {XK_Shift_L, " shift shiftleft leftshift "},
    {XK_Shift_R, " shiftright rightshift "},
    {XK_Alt_L, " alt option opt altleft leftalt "},
    {XK_Alt_R, " altright rightalt "},
    {XK_ISO_Level3_Shift, " altgr altgraph "},
    {XK_Super_L, " super cmd command meta win windows superleft metaleft winleft "},
    {XK_Super_R, " superright metaright winright "},
    {XK_Return, " enter "},
    {XK_KP_Enter, " numpadenter "},
    {XK_Escape, " esc "},
    {XK_BackSpace, " backspace "},
    {XK_Delete, " del "},
    {XK_Insert, " ins "},
    {XK_space, " spacebar "},
    {XK_Page_Up, " pageup pgup "},
    {XK_Page_Down, " pagedown pgdn pgdown "},
    {XK_Up, " arrowup uparrow "},
    {XK_Down, " arrowdown downarrow "},
    {XK_Left, " arrowleft leftarrow "},
    {XK_Right, " arrowright rightarrow "},
    {XK_Caps_Lock, " capslock "},
    {XK_Num_Lock, " numlock "},
    {XK_Scroll_Lock, " scrolllock "},
    {XK_Print, " printscreen prtsc prtscr "},
    {XK_Menu, " contextmenu apps "},
    {XK_minus, " dash "},
    {XK_equal, " equals "},
    {XK_period, " dot "},
    {XK_KP_Add, " add "},
    {XK_KP_Subtract, " subtract "},
    {XK_KP_Divide, " divide "},
    {XK_KP_Decimal, " decimal "},
    {XK_grave, " backquote backtick "},
};

uint32_t keysym_of_character(uint32_t character)
{
    if (character == '\n' || character == '\r')
        return XK_Return;
    if (character == '\t')
        return XK_Tab;
    if (character < ' ' || (character >= 0x7f && character < 0xa0))
        return 0;
    return character < 0x100 ? character : UNICODE_KEYSYMS + character;
}

static uint32_t find_alias(const char *name)
{
    char word[MAX_NAME + 2] = " ";
    size_t length = 1;
    for (const char *c = name; *c; c++)
        if (!strchr(" _-", *c))
            word[length++] = (char)tolower((unsigned char)*c);
    word[length] = ' ';
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        if (strstr(aliases[i].names, word))
            return aliases[i].keysym;
    return 0;
}

/* The keysym for a key's name, or 0. In a chord, ctrl+C means the key and not the capital. */
static uint32_t find_key(const char *name, bool is_alone)
{
    const char *rest = name;
    uint32_t character = *name ? text_take_character(&rest, name + strlen(name)) : 0;
    if (!*rest)
        return keysym_of_character(
            is_alone || character > 0x7f ? character : (uint32_t)tolower((int)character));
    uint32_t keysym = find_alias(name);
    if (!keysym)
        keysym = xkb_keysym_from_name(name, XKB_KEYSYM_NO_FLAGS);
    if (!keysym && !isdigit((unsigned char)*name))
        keysym = xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE);
    return keysym;
}

int chord_parse(const char *text, uint32_t keysyms[static CHORD_MAX_KEYS], struct error *error)
{
    for (int count = 0; count < CHORD_MAX_KEYS;) {
        while (text[0] == ' ' && text[1])
            text++;
        size_t length = *text ? 1 + strcspn(text + 1, "+") : 0; /* its first may be a plus itself */
        const char *next = text + length;
        while (length > 1 && text[length - 1] == ' ')
            length--;
        char name[MAX_NAME];
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        keysyms[count] = find_key(name, count == 0 && !*next);
        if (!keysyms[count++])
            return error_set(error,
                             "there is no key named '%s'; write names like ctrl+c, Enter, "
                             "page_down or F5, and use `type` for text",
                             name);
        if (!*next)
            return count;
        text = next + 1;
    }
    return error_set(error, "at most %d keys can be pressed together", CHORD_MAX_KEYS);
}
