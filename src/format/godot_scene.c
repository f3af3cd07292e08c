#include "format/godot_scene.h"

#include "base/grid.h"
#include "base/os/files.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SCENE = 1 << 30 };

/* A section is a heading in brackets, then lines of "key = value". Gives the value, or "". */
static const char *property(const char *section, const char *key)
{
    struct tb_phrase start = tb_phrase("\n%s = ", key);
    const char *found = strstr(section, start.text);
    return found ? found + strlen(start.text) : "";
}

static bool has_type(const char *section, const char *type)
{
    const char *found = strstr(section, tb_phrase(" type=\"%s\"", type).text);
    return found && found < section + strcspn(section, "\n");
}

static void read_texture(struct tb_godot_scene *scene, const char *section)
{
    long id = strtol(property(section, "id"), NULL, 10);
    if (id < 0 || id >= TB_REGION_TEXTURES)
        return;
    /* Godot quotes a name as JSON does. */
    json_t *name =
        json_loads(property(section, "name"), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    scene->texture_names[id] = tb_phrase("%s", json_is_string(name) ? json_string_value(name) : "");
    scene->texture_count = TB_MAX(scene->texture_count, (int)id + 1);
    json_decref(name);
}

bool tb_godot_scene_load(struct tb_godot_scene *scene, const char *path, struct tb_error *err)
{
    size_t size;
    char *text = tb_load_file(path, LARGEST_SCENE, &size, err);
    *scene = (struct tb_godot_scene){0};
    for (char *section = text, *end; section; section = end ? end + 1 : NULL) {
        if ((end = strstr(section, "\n[")))
            *end = 0;
        if (has_type(section, "Terrain3DTextureAsset") && strncmp(section, "[sub_", 5) == 0)
            read_texture(scene, section);
        if (has_type(section, "Terrain3D")) {
            const char *spacing = property(section, "vertex_spacing");
            scene->spacing = spacing[0] ? strtod(spacing, NULL) : 1;
        }
    }
    bool ok = text != NULL;
    free(text);
    return ok;
}
