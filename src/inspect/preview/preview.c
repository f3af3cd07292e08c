#include "inspect/preview/subject.h"

#include "format/png.h"
#include "store/lone_file.h"

#include <math.h>
#include <stdlib.h>

const char *const tb_view_names[] = {"plan", "atlas", "3d", NULL};

enum { LARGEST_ZOOM = 32, NORTH_WEST = 315 };

struct drawing {
    const struct tb_preview_options *options;
    struct tb_preview_picture *picture;
    struct tb_atlas atlas;
    struct tb_lattice lattice;
    struct tb_subject subject;
    struct tb_scene scene;
    int factor, zoom; /* texels to a pixel, or pixels to a texel; one of them is 1 */
};

static bool choose_window(const struct tb_terrain *terrain, const double given[4],
                          struct tb_rect *window, struct tb_error *err)
{
    *window = (struct tb_rect){0, 0, terrain->width, terrain->height};
    if (isnan(given[0]))
        return true;
    bool whole = true;
    for (int i = 0; i < 4; i++)
        whole &= given[i] == floor(given[i]) && given[i] >= (i >= 2);
    if (!whole || given[0] + given[2] > terrain->width || given[1] + given[3] > terrain->height)
        return tb_fail(err, TB_USAGE,
                       "--window %g,%g,%g,%g is not X,Y,WIDTH,HEIGHT in whole samples inside the "
                       "terrain's %d x %d",
                       given[0], given[1], given[2], given[3], terrain->width, terrain->height);
    *window = (struct tb_rect){(int)given[0], (int)given[1], (int)given[2], (int)given[3]};
    return true;
}

static bool lay_lattice(struct drawing *drawing, struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_preview_options *options = drawing->options;
    struct tb_lattice *lattice = &drawing->lattice;
    bool as_stored = options->view == TB_VIEW_ATLAS;
    lattice->folder = folder;
    if (as_stored || options->level != TB_UNSET || options->show == TB_SHOW_NORMAL) {
        if (!tb_atlas_of(&drawing->atlas, folder, err))
            return false;
        lattice->atlas = &drawing->atlas;
        lattice->level = TB_MAX(options->level, 0);
        if (lattice->level >= drawing->atlas.levels)
            return tb_fail(err, TB_USAGE, "--level %d: the last level of %s is %d%s",
                           lattice->level, folder->files.folder.text, drawing->atlas.levels - 1,
                           folder->stages[TB_MIPS] ? "" : " until `terrabake mips` is run");
    }
    if (!choose_window(&folder->terrain, options->window, &drawing->picture->window, err) ||
        !tb_lattice_lay(lattice, drawing->picture->window, as_stored, err))
        return false;
    int longer = TB_MAX(lattice->width, lattice->height);
    drawing->factor = tb_ceil_div(longer, options->pixels);
    drawing->zoom =
        TB_CLAMP(options->pixels / longer, 1, options->view == TB_VIEW_3D ? INT_MAX : LARGEST_ZOOM);
    return true;
}

/* Wide, gentle ground would look flat: it is raised until its mean slope is near 20 degrees. */
static double fitting_exaggeration(const struct tb_scene *scene)
{
    double rise = 0;
    for (int y = 0; y < scene->height; y++) {
        for (int x = 0; x < scene->width; x++) {
            float here = tb_cell_at(scene, x, y)->height;
            rise += hypotf(tb_cell_at(scene, x + 1, y)->height - here,
                           tb_cell_at(scene, x, y + 1)->height - here);
        }
    }
    struct tb_range heights = tb_scene_heights(scene);
    double by_slope = 0.42 * scene->width * scene->height * scene->spacing / rise;
    double by_relief =
        0.12 * TB_MAX(scene->width, scene->height) * scene->spacing / (heights.max - heights.min);
    return rise > 0 ? round(2 * TB_CLAMP(TB_MIN(by_slope, by_relief), 1, 5)) / 2 : 1;
}

static bool draw_plan(const struct tb_scene *scene, bool cut_holes, struct tb_canvas *canvas,
                      struct tb_error *err)
{
    if (!tb_canvas_resize(canvas, scene->width, scene->height, err))
        return false;
    for (int y = 0; y < scene->height; y++) {
        for (int x = 0; x < scene->width; x++) {
            const struct tb_scene_cell *cell = tb_cell_at(scene, x, y);
            tb_canvas_set(
                canvas, x, y,
                tb_color_mix(cell->color, tb_color(TB_BACKDROP), cut_holes ? cell->hole : 0));
        }
    }
    return true;
}

/* Marks where blocks and pages start along one axis, and dims the padding past the terrain. */
static void draw_grid(const struct drawing *drawing, bool across)
{
    const struct tb_lattice *lattice = &drawing->lattice;
    const struct tb_line *lines = across ? lattice->columns : lattice->rows;
    struct tb_canvas *canvas = &drawing->picture->canvas;
    int count = across ? lattice->width : lattice->height,
        side = drawing->atlas.block >> lattice->level;
    int samples = across ? lattice->folder->terrain.width : lattice->folder->terrain.height;
    int padding = count;
    while (padding > 0 && lines[padding - 1].first >= samples)
        padding--;
    for (int i = 1; i < count; i++) {
        int at = i * drawing->zoom / drawing->factor;
        struct tb_rect line = across ? (struct tb_rect){at, 0, 1, canvas->height}
                                     : (struct tb_rect){0, at, canvas->width, 1};
        struct tb_rect rest = {line.x, line.y, canvas->width, canvas->height};
        if (i == padding)
            tb_canvas_fill(canvas, rest, tb_color(TB_BACKDROP), 0.55F);
        if (lines[i].texel % (side * drawing->atlas.page_blocks) == 0)
            tb_canvas_fill(canvas, line, tb_color(0xffd400), 1);
        else if (lines[i].texel % side == 0 && side * drawing->zoom >= 4 * drawing->factor)
            tb_canvas_fill(canvas, line, tb_color(0xffffff), 0.55F);
    }
}

static bool draw_scene(struct drawing *drawing, bool lit, struct tb_error *err)
{
    const struct tb_preview_options *options = drawing->options;
    struct tb_preview_picture *picture = drawing->picture;
    struct tb_scene *scene = &drawing->scene;
    struct tb_camera camera = options->camera;
    bool oblique = options->view == TB_VIEW_3D;
    if (isnan(camera.exaggeration))
        camera.exaggeration = fitting_exaggeration(scene);
    picture->exaggeration = camera.exaggeration;
    double sun = oblique ? camera.bearing - 100 : NORTH_WEST;
    bool smooth = drawing->subject.show <= TB_SHOW_HEIGHT && options->view != TB_VIEW_ATLAS;
    if (!tb_scene_enlarge(scene, drawing->zoom, smooth, err) ||
        (lit && !tb_scene_light(scene, sun, camera.exaggeration,
                                drawing->lattice.folder->files.run->jobs, err)))
        return false;
    if (oblique)
        return tb_scene_draw_oblique(scene, &camera, options->pixels, &picture->canvas, err);
    if (!draw_plan(scene, lit, &picture->canvas, err))
        return false;
    for (int axis = 0; axis < 2 && options->view == TB_VIEW_ATLAS; axis++)
        draw_grid(drawing, axis == 0);
    return true;
}

const char *tb_preview_scope(const struct tb_preview_options *options)
{
    return isnan(options->window[0]) ? "the whole terrain" : "this window";
}

static void state_facts(const struct drawing *drawing, bool lit)
{
    const struct tb_lattice *lattice = &drawing->lattice;
    const struct tb_atlas *atlas = &drawing->atlas;
    struct tb_legend *legend = &drawing->picture->legend;
    struct tb_rect window = drawing->picture->window;
    double spacing = lattice->folder->terrain.spacing;
    struct tb_phrase *facts = &legend->facts;
    *facts = tb_phrase("%d x %d samples of %s", window.width, window.height,
                       tb_length_phrase(spacing).text);
    if (!isnan(drawing->options->window[0]))
        *facts = tb_phrase("%s from %d,%d", facts->text, window.x, window.y);
    if (lattice->atlas)
        *facts = tb_phrase("%s, level %d", facts->text, lattice->level);
    if (drawing->options->view == TB_VIEW_ATLAS)
        legend->title = tb_phrase("%s, in the atlas", legend->title.text);
    if (drawing->options->view == TB_VIEW_ATLAS)
        *facts = tb_phrase("%s, %d x %d blocks of %d (white) on %d x %d pages (yellow)",
                           facts->text, atlas->blocks.width, atlas->blocks.height,
                           atlas->block >> lattice->level, atlas->pages.width, atlas->pages.height);
    if (drawing->factor > 1)
        *facts = tb_phrase("%s, averaged %d x %d", facts->text, drawing->factor, drawing->factor);
    if (lit && drawing->picture->exaggeration != 1)
        *facts = tb_phrase("%s, heights x%g", facts->text, drawing->picture->exaggeration);
    if (legend->key_count > 0 || !isnan(drawing->picture->mean))
        *facts =
            tb_phrase("%s. Shares are of %s%s", facts->text, tb_preview_scope(drawing->options),
                      drawing->options->view == TB_VIEW_ATLAS ? ", without padding" : "");
    legend->pixel_metres = drawing->options->view == TB_VIEW_PLAN ? drawing->scene.spacing : 0;
}

/* The atlas's padding and its copies of block boundaries are not ground, so they have no share. */
static bool recount_on_the_ground(const struct drawing *drawing, struct tb_census *means,
                                  struct tb_error *err)
{
    enum tb_show show = drawing->subject.show;
    if (show == TB_SHOW_HEIGHT || (show >= TB_SHOW_ROTATION && show != TB_SHOW_HOLES))
        return true;
    struct tb_lattice ground = drawing->lattice;
    struct tb_subject subject = {.lattice = &ground, .palette = drawing->subject.palette};
    struct tb_scene unused = {0};
    bool ok = tb_lattice_lay(&ground, drawing->picture->window, false, err) &&
              tb_subject_open(&subject, drawing->options, false, err) &&
              tb_subject_survey(&subject, TB_TILE, &unused, means, err);
    tb_subject_close(&subject);
    tb_lattice_free(&ground);
    free(unused.cells);
    return ok;
}

static bool draw(struct drawing *drawing, struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_preview_options *options = drawing->options;
    struct tb_subject *subject = &drawing->subject;
    struct tb_preview_picture *picture = drawing->picture;
    struct tb_census means;
    subject->lattice = &drawing->lattice;
    subject->palette = &picture->palette;
    if (!tb_palette_choose(&picture->palette, &folder->terrain, options->tints, err) ||
        !lay_lattice(drawing, folder, err) ||
        !tb_subject_open(subject, options, options->view == TB_VIEW_3D, err) ||
        !tb_subject_survey(subject, drawing->factor, &drawing->scene, &means, err) ||
        (options->view == TB_VIEW_ATLAS && !recount_on_the_ground(drawing, &means, err)))
        return false;
    bool lit = options->view == TB_VIEW_3D || subject->show <= TB_SHOW_RELIEF;
    if (!draw_scene(drawing, lit, err))
        return false;
    tb_subject_describe(subject, &means, picture);
    state_facts(drawing, lit);
    return true;
}

struct tb_preview_picture *tb_preview_draw(struct tb_folder *folder,
                                           const struct tb_preview_options *options,
                                           struct tb_error *err)
{
    struct drawing drawing = {.options = options,
                              .picture = tb_alloc(1, sizeof *drawing.picture, err)};
    bool ok = drawing.picture && draw(&drawing, folder, err);
    tb_subject_close(&drawing.subject);
    tb_lattice_free(&drawing.lattice);
    free(drawing.scene.cells);
    if (ok)
        return drawing.picture;
    tb_picture_free(drawing.picture);
    return NULL;
}

void tb_picture_free(struct tb_preview_picture *picture)
{
    if (picture)
        free(picture->canvas.pixels);
    free(picture);
}

size_t tb_picture_encode(const struct tb_preview_picture *picture, int compression,
                         struct tb_buffer *bytes, struct tb_error *err)
{
    struct tb_png_shape shape = {picture->canvas.width, picture->canvas.height, 3, 8};
    return tb_png_encode(bytes, shape, compression, TB_DRAWN_MARK, picture->canvas.pixels, err);
}
