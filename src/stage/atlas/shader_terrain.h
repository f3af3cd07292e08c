/* shader_terrain.h: a terrain and its atlas, as the shader generator is told them. */
#ifndef TB_SHADER_TERRAIN_H
#define TB_SHADER_TERRAIN_H

#include "compute/shader/shader.h"
#include "stage/atlas/geometry.h"

/* `atlas` may be NULL. The layout must outlast the result. */
struct tb_shader_terrain tb_shader_terrain(const struct tb_terrain *terrain,
                                           const struct tb_layout *layout,
                                           const struct tb_atlas *atlas);

#endif
