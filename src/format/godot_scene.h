/* godot_scene.h: what a text scene or resource (.tscn, .tres) says of a Terrain3D. */
#ifndef TB_GODOT_SCENE_H
#define TB_GODOT_SCENE_H

#include "format/godot_region.h"

struct tb_godot_scene {
    double spacing; /* 0 when it has no Terrain3D node */
    int texture_count;
    struct tb_phrase texture_names[TB_REGION_TEXTURES]; /* empty where there is none */
};

bool tb_godot_scene_load(struct tb_godot_scene *scene, const char *path, struct tb_error *err);

#endif
