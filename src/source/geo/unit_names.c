/* Units of length as files spell them: "ft", "Foot_US", "U.S. survey feet", "metres (NAVD88)". */
#include "source/geo/crs.h"

#include "base/grid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const double foot = 0.3048, survey_foot = 1200.0 / 3937;

static double metres_in(const char *word)
{
    const struct {
        double metres;
        const char *names[10];
    } units[] = {
        {1, {"m", "metre", "meter", "metres", "meters", "metros", "masl", "mamsl", "mAOD"}},
        {foot, {"ft", "foot", "feet", "ift"}},
        {survey_foot, {"ftUS", "usft", "sft", "usfeet", "USSurveyFoot"}},
        {0.0254, {"inch", "inches"}},
        {0.9144, {"yd", "yard", "yards"}},
        {1.8288, {"fathom", "fathoms"}},
        {0.1, {"dm", "decimetre", "decimeter", "decimetres", "decimeters"}},
        {0.01, {"cm", "centimetre", "centimeter", "centimetres", "centimeters"}},
        {0.001, {"mm", "millimetre", "millimeter", "millimetres", "millimeters"}},
        {1000, {"km", "kilometre", "kilometer", "kilometres", "kilometers"}},
    };
    for (size_t i = 0; i < TB_COUNT(units); i++)
        if (tb_name_index(units[i].names, word) >= 0)
            return units[i].metres;
    return 0;
}

/* Any other word before a unit may change its size, as "tenths of" does. The older national feet
 * differ from the international one by a few parts in a million. */
static bool may_come_first(const char *word)
{
    static const char *const words[] = {"us",     "u",       "s",         "survey", "international",
                                        "intl",   "int",     "clarke",    "indian", "british",
                                        "height", "heights", "elevation", "in",     NULL};
    return tb_name_index(words, word) >= 0;
}

/* What follows a unit names a datum, unless it makes a rate, a power or a multiple. */
static bool may_follow(const char *word)
{
    bool is_number = isdigit((unsigned char)word[word[0] == 'x']);
    return is_number ? strlen(word) == strlen("1988") && strchr("12", word[0]) && word[1] != '0'
                     : tb_name_index((const char *[]){"per", "x", NULL}, word) < 0;
}

double tb_unit_metres(const char *name)
{
    if (!name || strpbrk(name, "/*^"))
        return 0;
    char *rest = (char *)name;
    double count = isdigit((unsigned char)*name) ? strtod(name, &rest) : 1, metres = 0;
    bool surveyed = false;
    while (*rest) {
        int length = 0;
        while (isalnum((unsigned char)rest[length]))
            length++;
        struct tb_phrase word = tb_phrase("%.*s", length, rest);
        rest += TB_MAX(length, 1);
        if (length == 0)
            continue;
        surveyed |= tb_name_index((const char *[]){"us", "survey", NULL}, word.text) >= 0;
        if (metres > 0 ? !may_follow(word.text)
                       : (metres = metres_in(word.text)) == 0 && !may_come_first(word.text))
            return 0;
    }
    return count * (surveyed && metres == foot ? survey_foot : metres);
}
