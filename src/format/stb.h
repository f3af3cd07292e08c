/* stb.h: where the stb headers are. They have no install step, so distributions differ. */
#ifndef TB_STB_H
#define TB_STB_H

/* NOLINTBEGIN(bugprone-macro-parentheses): these are names of headers */
#if __has_include(<stb/stb_image.h>)
#define TB_STB_IMAGE <stb/stb_image.h>
#define TB_STB_EASY_FONT <stb/stb_easy_font.h>
#else
#define TB_STB_IMAGE <stb_image.h>
#define TB_STB_EASY_FONT <stb_easy_font.h>
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
