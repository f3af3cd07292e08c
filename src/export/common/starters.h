/* starters.h: files that are there to be edited, such as a scene or a placeholder texture, and the
 * names that users' text gets in them. Once edited, such a file is never replaced. */
#ifndef TB_STARTERS_H
#define TB_STARTERS_H

#include "export/target.h"

/* Whether a file of the last export is still there, with bytes that someone gave it. */
bool tb_export_is_edited(struct tb_export_job *job, const char *name);

bool tb_export_starter(struct tb_export_job *job, const char *name, const void *data, size_t size,
                       struct tb_error *err);

/* The same, freeing the text. */
bool tb_export_starter_text(struct tb_export_job *job, const char *name, struct tb_text *text,
                            struct tb_error *err);

/* "layer_02_dry_grass": distinct for each layer, and safe as a file's name anywhere. */
struct tb_phrase tb_layer_stem(const struct tb_terrain *terrain, int layer);

/* A plain texture that tells a layer from the others, as FOLDER followed by STEM.png. */
bool tb_export_placeholder(struct tb_export_job *job, const char *folder, int layer,
                           struct tb_error *err);

/* The same with another alpha than a middling height; 0 leaves the channel out. */
bool tb_export_placeholder_with(struct tb_export_job *job, const char *folder, int layer,
                                uint8_t alpha, struct tb_error *err);

/* A small PNG of about one colour. */
bool tb_export_plain_texture(struct tb_export_job *job, const char *name, const uint8_t *color,
                             int channels, struct tb_error *err);

/* Adds a string literal that Godot's text scenes and C# both read as the same text. */
void tb_text_add_literal(struct tb_text *text, const char *string);

/* Saves the layers' names among the settings. */
void tb_export_layer_names(struct tb_export_job *job);

#endif
