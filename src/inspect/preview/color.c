#include "inspect/preview/color.h"

#include "base/os/search.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct tb_phrase tb_color_text(struct tb_color color)
{
    return tb_phrase("#%02x%02x%02x", tb_color_byte(color.r), tb_color_byte(color.g),
                     tb_color_byte(color.b));
}

/* The first entry that starts a word of the name wins, so "sandstone" comes before "sand". */
static const struct {
    const char *word;
    uint32_t hex;
} materials[] = {
    {"snow", 0xe9eef4},      {"ice", 0xcfe4ee},   {"glacier", 0xcfe4ee}, {"water", 0x3f6f94},
    {"river", 0x3f6f94},     {"lake", 0x3f6f94},  {"road", 0x55524f},    {"path", 0xb09a78},
    {"sandstone", 0xa86c4c}, {"sand", 0xe0c391},  {"beach", 0xe0c391},   {"dune", 0xe0c391},
    {"salt", 0xece4d2},      {"clay", 0xc29a70},  {"gravel", 0xb79c7c},  {"scree", 0x99958c},
    {"cliff", 0x7a6052},     {"rock", 0x7b7b77},  {"stone", 0x7b7b77},   {"forest", 0x41603c},
    {"tree", 0x41603c},      {"wood", 0x41603c},  {"conifer", 0x36523f}, {"scrub", 0x86845a},
    {"shrub", 0x86845a},     {"heath", 0x8c8a62}, {"tundra", 0x8c8a62},  {"moss", 0x5c7a3a},
    {"meadow", 0x8f9e62},    {"field", 0xbdb672}, {"crop", 0xbdb672},    {"grass", 0x83995a},
    {"wetland", 0x4f7a66},   {"marsh", 0x4f7a66}, {"mud", 0x5f4c3a},     {"dirt", 0x967a56},
    {"soil", 0x967a56},      {"earth", 0x967a56}, {"ground", 0x967a56},
};

static bool has_word(const char *name, const char *word)
{
    for (const char *at = name; (at = tb_find_in_any_case(at, word)); at++)
        if (at == name || !isalpha((unsigned char)at[-1]) ||
            (isupper((unsigned char)at[0]) && islower((unsigned char)at[-1])))
            return true;
    return false;
}

static struct tb_color distinct_color(int index)
{
    static const uint32_t first[] = {0x6f9f56, 0xd1a860, 0x5b86b5, 0xb5584a, 0xdedbd0, 0x8a6bab,
                                     0x3f8f86, 0x7b5a3e, 0xe39aa5, 0x666b73, 0xc9d165, 0x9fd0e0};
    if (index < (int)TB_COUNT(first))
        return tb_color(first[index]);
    struct tb_color hue = tb_ramp_color(TB_RAMP_WHEEL, fmodf((float)index * 0.618034F, 1));
    return tb_color_mix(hue, tb_color(index % 2 ? 0x202020 : 0xf0f0f0), (float)(index % 5) * 0.12F);
}

bool tb_find_layer(const struct tb_terrain *terrain, const char *name, const char *option,
                   int *layer, struct tb_error *err)
{
    const char *names[TB_MAX_LAYERS + 1] = {0};
    for (int i = 0; i < terrain->layer_count; i++)
        names[i] = terrain->layer_names[i];
    if ((*layer = tb_name_index(names, name)) >= 0)
        return true;
    char *end;
    long number = strtol(name, &end, 10);
    if (end == name || *end || number < 0 || number >= terrain->layer_count)
        return tb_fail(err, TB_USAGE,
                       "%s: there is no layer \"%s\"; use a number from 0 to %d, or %s", option,
                       name, terrain->layer_count - 1, tb_names_phrase(names).text);
    *layer = (int)number;
    return true;
}

bool tb_palette_choose(struct tb_palette *palette, const struct tb_terrain *terrain,
                       struct tb_list choices, struct tb_error *err)
{
    uint32_t natural[TB_MAX_LAYERS] = {0};
    for (size_t i = 0; i < TB_COUNT(palette->colors); i++)
        palette->colors[i] = tb_color(0xff00ff);
    for (int i = 0; i < terrain->layer_count; i++) {
        for (size_t m = 0; m < TB_COUNT(materials) && !natural[i]; m++)
            natural[i] =
                has_word(terrain->layer_names[i], materials[m].word) ? materials[m].hex : 0;
        int alike = 0; /* "grass_dry" must not vanish into "grass_wet" */
        for (int earlier = 0; earlier < i; earlier++)
            alike += natural[earlier] == natural[i];
        palette->colors[i] = distinct_color(i);
        if (natural[i] && alike < 3)
            palette->colors[i] = tb_color_scale(tb_color(natural[i]), 1 - 0.24F * (float)alike);
    }
    for (int i = 0; i < choices.count; i++) {
        const char *choice = choices.items[i], *equals = strrchr(choice, '=');
        const char *hex = equals ? equals + 1 + (equals[1] == '#') : "";
        if (strlen(hex) != 6 || strspn(hex, "0123456789abcdefABCDEF") != 6)
            return tb_fail(err, TB_USAGE, "--tint: \"%s\" is not LAYER=RRGGBB, such as rock=80786e",
                           choice);
        int layer;
        if (!tb_find_layer(terrain, tb_phrase("%.*s", (int)(equals - choice), choice).text,
                           "--tint", &layer, err))
            return false;
        palette->colors[layer] = tb_color((uint32_t)strtoul(hex, NULL, 16));
    }
    return true;
}

struct tb_color tb_ramp_color(enum tb_ramp ramp, float share)
{
    static const uint32_t stops[][TB_RAMP_STEPS + 1] = {

        [TB_RAMP_LAND] = {0x24504a, 0x47794b, 0x8fa35c, 0xc9b570, 0xbf9a72, 0xd3c4b8, 0xffffff},
        [TB_RAMP_HEAT] = {0x000000, 0x2e1458, 0x74206e, 0xb83a56, 0xea6c28, 0xf8b42c, 0xfffcc0},
        [TB_RAMP_WHEEL] = {0xd85a5a, 0xd0c050, 0x58b860, 0x48b8c0, 0x5868d0, 0xc060c0, 0xd85a5a},
    };
    float place = (share > 0 ? TB_MIN(share, 1) : 0) * TB_RAMP_STEPS;
    int stop = TB_MIN((int)place, TB_RAMP_STEPS - 1);
    if (ramp == TB_RAMP_GREY) /* exactly linear, so that values can be read back */
        return tb_color_scale(tb_color(0xffffff), place / TB_RAMP_STEPS);
    return tb_color_mix(tb_color(stops[ramp][stop]), tb_color(stops[ramp][stop + 1]),
                        place - (float)stop);
}
