/* The scene that loads the regions, and a placeholder texture for each layer. */
#include "export/common/starters.h"
#include "export/terrain3d/world.h"

#include <string.h>

static const unsigned char script[] = {
#include "export/terrain3d/scene.gd.h"
    0};

/* Terrain3D wants mipmaps, which Godot makes only when asked, and one format for all textures,
 * which Godot changes when it sees one used in 3D. It fills in the rest of this file itself. */
static const char import_settings[] = "[remap]\n\nimporter=\"texture\"\n"
                                      "type=\"CompressedTexture2D\"\n\n"
                                      "[params]\n\nmipmaps/generate=true\n"
                                      "process/fix_alpha_border=false\ndetect_3d/compress_to=0\n";

/* Once Godot has filled them in they are its own: not replaced, removed or reported. */
static void disown_import_settings(struct tb_export_job *job)
{
    json_t *outputs = json_object_get(job->files.old_manifest, "outputs"), *hash;
    const char *name;
    void *next;
    json_object_foreach_safe(outputs, next, name, hash)
    {
        if (tb_ends_with(name, ".import") && tb_export_is_edited(job, name))
            json_object_del(outputs, name);
    }
}

static bool is_godots(const struct tb_export_job *job, const char *name)
{
    struct tb_path path = tb_path_join(job->files.folder.text, name);
    return !json_object_get(json_object_get(job->files.old_manifest, "outputs"), name) &&
           tb_path_stamp(path.text).kind == TB_PATH_FILE && !tb_file_is_blank(path.text);
}

static bool write_textures(struct tb_export_job *job, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    for (int layer = 0; layer < terrain->layer_count; layer++) {
        struct tb_phrase name =
            tb_phrase("textures/%s.png.import", tb_layer_stem(terrain, layer).text);
        if (!tb_export_placeholder(job, "textures/", layer, err) ||
            (!is_godots(job, name.text) &&
             !tb_export_starter(job, name.text, import_settings, strlen(import_settings), err)))
            return false;
    }
    return true;
}

static void add_assets(struct tb_text *text, const struct tb_terrain *terrain)
{
    for (int layer = 0; layer < terrain->layer_count; layer++) {
        tb_text_add(
            text, "\n[sub_resource type=\"Terrain3DTextureAsset\" id=\"layer%d\"]\nname = ", layer);
        tb_text_add_literal(text, terrain->layer_names[layer]);
        tb_text_add(text, "\nid = %d\nalbedo_texture = ExtResource(\"t%d\")\n", layer, layer);
    }
    tb_text_add(text, "\n[sub_resource type=\"Terrain3DAssets\" id=\"assets\"]\n"
                      "texture_list = Array[Terrain3DTextureAsset]([");
    for (int layer = 0; layer < terrain->layer_count; layer++)
        tb_text_add(text, "%sSubResource(\"layer%d\")", layer ? ", " : "", layer);
    tb_text_add(text, "])\n");
}

static bool write_scene(struct tb_export_job *job, const struct tb_region_world *world,
                        struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct tb_text text = {0};
    tb_text_add(&text, "[gd_scene load_steps=%d format=3]\n\n", 2 * terrain->layer_count + 4);
    for (int layer = 0; layer < terrain->layer_count; layer++)
        tb_text_add(&text,
                    "[ext_resource type=\"Texture2D\" path=\"textures/%s.png\" id=\"t%d\"]\n",
                    tb_layer_stem(terrain, layer).text, layer);
    tb_text_add(&text, "\n[sub_resource type=\"GDScript\" id=\"script\"]\nscript/source = ");
    tb_text_add_literal(&text, (const char *)script);
    /* Terrain3D 1.0.2 raises weights to the power of 8 + 56 * sharpness. The usual 36 shows only
     * the stronger layer, in squares; about 3.5 comes nearest to a linear mix. */
    tb_text_add(&text, "\n\n[sub_resource type=\"Terrain3DMaterial\" id=\"material\"]\n"
                       "_shader_parameters = {\n\"blend_sharpness\": -0.08\n}\n"
                       "world_background = 0\n");
    add_assets(&text, terrain);
    /* Freed textures are loaded again from the assets' own file, and these have none. */
    tb_text_add(&text,
                "\n[node name=\"Terrain\" type=\"Node3D\"]\nscript = SubResource(\"script\")\n\n"
                "[node name=\"Terrain3D\" type=\"Terrain3D\" parent=\".\"]\n"
                "material = SubResource(\"material\")\nassets = SubResource(\"assets\")\n"
                "vertex_spacing = %.9g\nfree_editor_textures = false\n",
                (float)world->spacing);
    /* Godot refuses a shape that is all hole, and leaves the last ground in its place. A shape for
     * each whole region, in place of small ones round the camera, always has some ground. */
    if (world->has_gaps)
        tb_text_add(&text, "collision_mode = 3\n");
    return tb_export_starter_text(job, "terrain.tscn", &text, err);
}

/* Control words that are kept still number the textures of the earlier layers. */
static bool keep_earlier_scene(struct tb_export_job *job, const struct tb_region_world *world)
{
    json_t *old = job->files.old_manifest, *hash;
    json_t *layers = json_object_get(json_object_get(old, "settings"), "layers");
    if (world->replaces[TB_REGION_CONTROL] || !layers ||
        json_equal(layers, json_object_get(job->settings, "layers")))
        return false;
    tb_warn(job->run, "layers-kept",
            "the layers have changed, but --only keeps the control map, so the scene and its "
            "textures stay as they were");
    json_object_set(job->settings, "layers", layers);
    const char *name;
    json_object_foreach (json_object_get(old, "outputs"), name, hash)
        if ((strcmp(name, "terrain.tscn") == 0 ||
             strncmp(name, "textures/", strlen("textures/")) == 0) &&
            tb_path_stamp(tb_publisher_path(&job->files, name).text).kind == TB_PATH_FILE)
            tb_publisher_keep(&job->files, name);
    return true;
}

bool tb_write_region_scene(struct tb_export_job *job, const struct tb_region_world *world,
                           struct tb_error *err)
{
    disown_import_settings(job);
    return keep_earlier_scene(job, world) ||
           (write_textures(job, err) && write_scene(job, world, err));
}
