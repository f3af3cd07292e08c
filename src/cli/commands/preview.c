#include "cli/command.h"

#include "inspect/preview/page.h"
#include "store/lone_file.h"

#include <math.h>
#include <stdlib.h>

struct arguments {
    const char *output;
    bool html;
    double view_size;
    struct tb_preview_options picture;
};

#define AT(field) offsetof(struct arguments, field)
static const struct tb_option options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .at = AT(output),
     .path = TB_PATH,
     .value = "FILE",
     .brief = "The file to write",
     .help = "The file to write (default: the terrain's name with .png or .html, in the current "
             "folder)"},
    {.name = "html",
     .kind = TB_OPT_FLAG,
     .at = AT(html),
     .brief = "Write a page with a 3D view, and what is wrong",
     .help = "Write one self-contained page instead: a 3D view, whatever is wrong and where, "
             "the pictures, the layers and the file sizes. An -o that ends in .html implies it"},
    {.name = "view-size",
     .idle = "only a page has a 3D view to fill; add --html",
     .kind = TB_OPT_NUMBER,
     .at = AT(view_size),
     .min = 0.2,
     .max = 400,
     .fallback = "20",
     .value = "MB",
     .help = "The most that the 3D view's terrain may add to a page. The finest levels are left "
             "out until it fits"},
    {.name = "show",
     .kind = TB_OPT_CHOICE,
     .at = AT(picture.show),
     .choices = tb_show_names,
     .brief = "What to draw",
     .help = "What to draw (default: shaded, which is relief coloured by layer). layers is decoded "
             "from the "
             "control words, weights is what they were made from, and error is the difference"},
    {.name = "camera",
     .kind = TB_OPT_CHOICE,
     .at = AT(picture.view),
     .choices = tb_view_names,
     .fallback = "plan",
     .brief = "From above, as the atlas holds it, or in 3D",
     .help = "Draw it from above, as the atlas stores it with its block grid, or in perspective"},
    {.name = "level",
     .kind = TB_OPT_INT,
     .at = AT(picture.level),
     .max = 19,
     .value = "N",
     .help = "Read this mip level of the atlas; 0 is the finest"},
    {.name = "layer",
     .kind = TB_OPT_TEXT,
     .at = AT(picture.layer),
     .value = "NAME",
     .brief = "Draw one layer's share in grey",
     .help = "Draw one layer's share in grey; by name or number"},
    {.name = "field",
     .kind = TB_OPT_TEXT,
     .at = AT(picture.field),
     .value = "NAME",
     .help = "The custom field to draw (default: the first)"},
    {.name = "window",
     .kind = TB_OPT_NUMBERS,
     .at = AT(picture.window),
     .count = 4,
     .value = "X,Y,W,H",
     .help = "Use only these samples"},
    {.name = "pixels",
     .kind = TB_OPT_INT,
     .at = AT(picture.pixels),
     .min = 16,
     .max = 4096,
     .value = "N",
     .brief = "The most pixels along the picture's longer side",
     .help = "The most pixels along the picture's longer side, legend aside (default: 1200, or 800 "
             "in a page)"},
    {.name = "tint",
     .idle = "this picture is not coloured by layer",
     .kind = TB_OPT_LIST,
     .at = AT(picture.tints),
     .value = "LAYER=RRGGBB",
     .help = "A layer's colour (default: by its name, such as grass or snow)"},
    {.name = "bearing",
     .idle = "it aims the 3D view; add --camera 3d",
     .kind = TB_OPT_NUMBER,
     .at = AT(picture.camera.bearing),
     .min = -360,
     .max = 360,
     .fallback = "330",
     .value = "DEGREES",
     .brief = "The compass direction that the 3D view faces",
     .help = "The compass direction that the 3D view faces"},
    {.name = "pitch",
     .idle = "it aims the 3D view; add --camera 3d",
     .kind = TB_OPT_NUMBER,
     .at = AT(picture.camera.pitch),
     .min = 5,
     .max = 90,
     .fallback = "32",
     .value = "DEGREES",
     .help = "How steeply the 3D view looks down"},
    {.name = "exaggeration",
     .idle = "only --show shaded, --show relief and --camera 3d have relief to stretch",
     .kind = TB_OPT_NUMBER,
     .at = AT(picture.camera.exaggeration),
     .min = 0.01,
     .max = 100,
     .value = "FACTOR",
     .brief = "Stretch the heights; 1 is true scale",
     .help =
         "Stretch heights for shading and the 3D view (default: 1 to 5, more for gentle ground)"},
    {.name = "no-legend",
     .kind = TB_OPT_FLAG,
     .at = AT(picture.no_legend),
     .help = "Leave the legend off the picture"},
    {0},
};

static const struct tb_option_group group = {.title = "Picture", .options = options};

static struct tb_path name_of(const char *terrain)
{
    struct tb_path manifest = tb_path_join(terrain, "terrain.json");
    struct tb_path folder = tb_path_folder(manifest.text);
    const char *name = tb_path_name(folder.text);
    return tb_path("%s", name[0] && name[0] != '.' ? name : "terrain");
}

static void report(struct tb_run *run, const struct tb_preview_picture *picture, const char *path)
{
    const struct tb_legend *legend = &picture->legend;
    tb_result(run, "picture_size",
              json_pack("[ii]", picture->canvas.width, picture->canvas.height));
    tb_result(run, "legend", tb_legend_json(legend));
    if (!isnan(picture->mean))
        tb_result(run, "mean", json_real(picture->mean));
    tb_say(run, "%s: %s. %s", path, legend->title.text, legend->facts.text);
    for (int i = 0; i < legend->key_count; i++)
        tb_say(run, "  %s  %s", tb_color_text(legend->keys[i].color).text, legend->keys[i].label);
}

static bool write_picture(struct tb_run *run, struct tb_folder *folder,
                          const struct tb_preview_options *wanted, const char *path,
                          struct tb_error *err)
{
    struct tb_buffer png = {0};
    struct tb_preview_picture *picture = tb_preview_draw(folder, wanted, err);
    bool ok =
        picture && (wanted->no_legend || tb_legend_draw(&picture->legend, &picture->canvas, err));
    size_t size = ok ? tb_picture_encode(picture, run->compression, &png, err) : 0;
    if ((ok = size && tb_save_lone_file(run, path, NULL, png.data, size, err)))
        report(run, picture, path);
    tb_picture_free(picture);
    free(png.data);
    return ok;
}

static bool write_page(struct tb_run *run, struct tb_folder *folder,
                       const struct arguments *arguments, const char *path, struct tb_error *err)
{
    struct tb_text page = {0};
    struct tb_path title = name_of(folder->files.folder.text), scratch = tb_path_folder(path);
    struct tb_page_options wanted = {title.text, scratch.text, arguments->view_size,
                                     arguments->picture};
    tb_run_used(run, "view-size");
    bool ok = tb_run_make_folders(run, scratch.text, err) &&
              tb_page_write(&page, folder, &wanted, err) &&
              tb_save_lone_file(run, path, NULL, page.data, page.length, err);
    if (ok)
        tb_say(run, "%s: a page of %.1f MB that needs no network", path, (double)page.length / 1e6);
    tb_text_free(&page);
    return ok;
}

static void say_what_is_used(struct tb_run *run, const struct tb_preview_options *wanted)
{
    int show = wanted->show == TB_UNSET ? TB_SHOW_SHADED : wanted->show;
    bool one_value = wanted->layer || wanted->field;
    if (wanted->view == TB_VIEW_3D) {
        tb_run_used(run, "bearing");
        tb_run_used(run, "pitch");
    }
    if (wanted->view == TB_VIEW_3D || (show <= TB_SHOW_RELIEF && !one_value))
        tb_run_used(run, "exaggeration");
    if (!one_value && (show == TB_SHOW_SHADED || show == TB_SHOW_LAYERS || show == TB_SHOW_WEIGHTS))
        tb_run_used(run, "tint");
}

static bool run_preview(struct tb_call *call, struct tb_error *err)
{
    static const char *const of_one_picture[] = {"show",  "camera", "level",
                                                 "layer", "field",  "no-legend"};
    const char *terrain = call->operands.items[0];
    struct arguments arguments;
    if (!tb_call_options(call, &group, &arguments, err))
        return false;
    const char *output = arguments.output;
    bool named_page = output && (tb_ends_with(output, ".html") || tb_ends_with(output, ".htm"));
    bool html = arguments.html || named_page;
    const char *extension = html ? ".html" : ".png";
    if (output && !named_page && !tb_ends_with(output, extension))
        return tb_fail(err, TB_USAGE, "%s: give -o a name that ends in %s", output,
                       html ? ".html" : ".png, or .html for a page");
    for (size_t i = 0; html && i < TB_COUNT(of_one_picture); i++)
        if (tb_call_has(call, of_one_picture[i]))
            return tb_fail(err, TB_USAGE,
                           "--%s is for a single picture, and a page has them all; leave it out, "
                           "or write a .png",
                           of_one_picture[i]);
    static const struct tb_preview_options in_a_page = {.view = TB_VIEW_3D};
    say_what_is_used(call->run, html ? &in_a_page : &arguments.picture);
    if (arguments.picture.pixels == TB_UNSET)
        arguments.picture.pixels = html ? 800 : 1200;
    struct tb_path path =
        output ? tb_path("%s", output) : tb_path("%s%s", name_of(terrain).text, extension);
    struct tb_folder *folder = tb_folder_open(call->run, terrain, TB_READ, err);
    bool ok =
        folder && (html ? write_page(call->run, folder, &arguments, path.text, err)
                        : write_picture(call->run, folder, &arguments.picture, path.text, err));
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_preview = {
    .name = "preview",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Draw a terrain, to see it without an engine",
    .description =
        "Draws any map of a terrain, at any level, as a PNG with a legend. --show says what is "
        "drawn and --camera from where.\n\n"
        "A terrain larger than the picture is averaged down as it streams past, and a "
        "smaller one is enlarged by a whole factor.",
    .example = "preview alps --camera 3d -o alps.png",
    .everyday = true,
    .common = {"output", "html", "camera", "show", "layer", "window", "pixels", "bearing",
               "exaggeration"},
    .computes = true,
    .groups = {&group},
    .run = run_preview,
};
