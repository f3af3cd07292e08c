#include "base/degrees.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

bool tb_parse_degrees(const char *text, double *degrees, enum tb_compass_axis *axis)
{
    static const char letters[] = "NSEW", sign[] = "°";
    struct tb_phrase word = tb_trimmed(text, strlen(text));
    size_t length = strlen(word.text);
    if (length == 0)
        return false;
    const char *before = strchr(letters, toupper((unsigned char)word.text[0]));
    const char *letter =
        before ? before : strchr(letters, toupper((unsigned char)word.text[length - 1]));
    struct tb_phrase number = tb_trimmed(word.text + (before != NULL), length - (letter != NULL));
    if (tb_ends_with(number.text, sign))
        number.text[strlen(number.text) - strlen(sign)] = '\0';
    *axis = !letter ? TB_NO_AXIS : letter - letters < 2 ? TB_LATITUDE : TB_LONGITUDE;
    /* A minus beside a letter may repeat it or undo it. */
    if (!tb_parse_numbers(number.text, "", 1, degrees) || (letter && *degrees < 0))
        return false;
    if (letter && (letter - letters) % 2)
        *degrees = -*degrees;
    return true;
}

bool tb_parse_place(const char *one, const char *other, enum tb_compass_axis first, double place[2])
{
    double degrees[2];
    enum tb_compass_axis axes[2];
    if (!tb_parse_degrees(one, &degrees[0], &axes[0]) ||
        !tb_parse_degrees(other, &degrees[1], &axes[1]) || (axes[0] && axes[0] == axes[1]))
        return false;
    bool longitude_first = axes[0]   ? axes[0] == TB_LONGITUDE
                           : axes[1] ? axes[1] == TB_LATITUDE
                                     : first == TB_LONGITUDE;
    place[0] = degrees[longitude_first];
    place[1] = degrees[!longitude_first];
    return true;
}

struct tb_phrase tb_place_text(double latitude, double longitude)
{
    return tb_phrase("%.9g%c,%.9g%c", fabs(latitude), latitude < 0 ? 'S' : 'N', fabs(longitude),
                     longitude < 0 ? 'W' : 'E');
}
