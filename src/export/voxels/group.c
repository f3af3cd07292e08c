#include "export/voxels/group.h"

#include <stdlib.h>

/* A group's faces, sorted by kind. */
struct sorted_faces {
    const struct tb_face *of_part[TB_MAX_KINDS];
    struct tb_gltf_part parts[TB_MAX_KINDS];
    int part_count;
    double block_size[3];
};

static void get_quad(const void *context, int part, size_t index, struct tb_gltf_quad *quad)
{
    const struct sorted_faces *sorted = context;
    tb_face_quad(&sorted->of_part[part][index], sorted->block_size, quad);
}

static bool sort_faces(struct tb_group_writer *writer, const struct tb_voxel_world *world,
                       struct sorted_faces *sorted, struct tb_error *err)
{
    const struct tb_face *faces = writer->faces.storage.data;
    struct tb_face *room = tb_reserve(&writer->scratch, writer->faces.count * sizeof *room, err);
    if (!room)
        return false;
    size_t counts[TB_MAX_KINDS] = {0};
    for (size_t i = 0; i < writer->faces.count; i++) {
        counts[faces[i].kind]++;
        writer->tally.faces[faces[i].direction] += tb_face_area(&faces[i]);
    }
    struct tb_face *next[TB_MAX_KINDS];
    for (int kind = 0; kind < TB_MAX_KINDS; room += counts[kind++]) {
        next[kind] = room;
        if (counts[kind] == 0)
            continue;
        sorted->of_part[sorted->part_count] = room;
        sorted->parts[sorted->part_count++] = (struct tb_gltf_part){
            .name = world->kinds[kind].name,
            .color = world->kinds[kind].color,
            .opacity = kind == TB_WATER ? 0.75 : 1,
            .roughness = kind == TB_WATER ? 0.25 : 1,
            .quad_count = counts[kind],
        };
    }
    for (size_t i = 0; i < writer->faces.count; i++)
        *next[faces[i].kind]++ = faces[i];
    return true;
}

static bool write_mesh(struct tb_group_writer *writer, const struct tb_voxel_output *output,
                       const char *name, struct tb_rect columns, struct tb_error *err)
{
    const struct tb_voxel_world *world = &output->world;
    double spacing = world->terrain->spacing;
    struct sorted_faces sorted = {.block_size = {spacing, world->block_height, spacing}};
    struct tb_path path;
    if (!sort_faces(writer, world, &sorted, err) ||
        !tb_publisher_stage(output->files, tb_phrase("%s.glb", name).text, &path, err))
        return false;
    writer->tally.quads += writer->faces.count;
    writer->tally.meshes++;
    struct tb_gltf_mesh mesh = {
        .name = name,
        .translation = {columns.x * spacing, world->floor, columns.y * spacing},
        .parts = sorted.parts,
        .part_count = sorted.part_count,
        .get_quad = get_quad,
        .context = &sorted,
    };
    return tb_gltf_write(path.text, &mesh, err);
}

static bool build_chunks(struct tb_group_writer *writer, const struct tb_voxel_output *output,
                         struct tb_rect columns, struct tb_error *err)
{
    struct tb_rect window = tb_rect_grow(columns, TB_GROUND_MARGIN);
    struct tb_ground *ground = tb_reserve(&writer->ground, tb_area(window) * sizeof *ground, err);
    if (!ground ||
        !tb_ground_read(&output->world, &output->maps, window, ground, &writer->scratch, err))
        return false;
    ground += TB_GROUND_MARGIN * window.width + TB_GROUND_MARGIN;
    writer->faces.count = 0;
    for (int z = 0; z < columns.height; z += TB_CHUNK)
        for (int x = 0; x < columns.width; x += TB_CHUNK) {
            tb_chunk_build(&writer->chunk, &output->world, &ground[z * window.width + x],
                           window.width);
            tb_chunk_count(&writer->chunk, writer->tally.blocks);
            if (!tb_chunk_mesh(&writer->chunk, x, z, &writer->faces, err) ||
                !tb_blocks_add(&writer->blocks, &writer->chunk, err))
                return false;
        }
    return true;
}

struct tb_phrase tb_group_stem(int x, int z)
{
    return tb_phrase("voxels_%d_%d", x, z);
}

bool tb_group_write(struct tb_group_writer *writer, const struct tb_voxel_output *output, int x,
                    int z, struct tb_error *err)
{
    const struct tb_terrain *terrain = output->world.terrain;
    int side = output->group_chunks;
    struct tb_rect all = {0, 0, tb_ceil_div(terrain->width, TB_CHUNK),
                          tb_ceil_div(terrain->height, TB_CHUNK)};
    struct tb_rect chunks = tb_rect_meet(all, (struct tb_rect){x * side, z * side, side, side});
    struct tb_rect columns = {chunks.x * TB_CHUNK, chunks.y * TB_CHUNK, chunks.width * TB_CHUNK,
                              chunks.height * TB_CHUNK};
    struct tb_phrase name = tb_group_stem(x, z);
    struct tb_path path;
    return tb_publisher_stage(output->files, tb_phrase("%s.blocks", name.text).text, &path, err) &&
           tb_blocks_start(&writer->blocks, path.text, chunks, err) &&
           build_chunks(writer, output, columns, err) && tb_blocks_finish(&writer->blocks, err) &&
           (writer->faces.count == 0 || write_mesh(writer, output, name.text, columns, err));
}

void tb_group_writer_free(struct tb_group_writer *writer)
{
    tb_blocks_free(&writer->blocks);
    free(writer->faces.storage.data);
    free(writer->ground.data);
    free(writer->scratch.data);
}
