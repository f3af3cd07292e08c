#include "inspect/diff/diff.h"

#include "cli/command.h"
#include "inspect/stream/stream.h"

static const struct tb_option options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .value = "FILE.png",
     .help = "Draw where they differ"},
    {0},
};

static const struct tb_option_group group = {.title = "Output", .options = options};

static bool run_diff(struct tb_call *call, struct tb_error *err)
{
    const char *picture;
    if (!tb_call_options(call, &group, &picture, err))
        return false;
    if (picture && !tb_ends_with(picture, ".png"))
        return tb_fail(err, TB_USAGE, "%s: the picture is a PNG; end its name in .png", picture);
    struct tb_path streams[2];
    bool is_stream = tb_find_stream(call->operands.items[0], &streams[0]);
    if (is_stream != tb_find_stream(call->operands.items[1], &streams[1]) &&
        tb_path_stamp(call->operands.items[is_stream]).kind == TB_PATH_FOLDER)
        return tb_fail(err, TB_USAGE, "%s: is a stream, and %s is not; give two of a kind",
                       call->operands.items[!is_stream], call->operands.items[is_stream]);
    if (is_stream && picture)
        return tb_fail(err, TB_USAGE, "-o draws terrain folders; compare the streams' terrains");
    if (is_stream)
        return tb_diff_streams(call->run, streams[0].text, streams[1].text, err);
    struct tb_folder *a = tb_folder_open(call->run, call->operands.items[0], TB_READ, err);
    struct tb_folder *b =
        a ? tb_folder_open(call->run, call->operands.items[1], TB_READ, err) : NULL;
    bool ok = b && tb_diff(a, b, picture, err);
    tb_folder_close(a);
    tb_folder_close(b);
    return ok;
}

const struct tb_command tb_command_diff = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Say which blocks of two terrains differ, and by how much",
    .description =
        "Compares the settings, the files, and every map block by block: heights in metres, "
        "weights in 255ths. The blocks are those of A's atlas. Two streams are compared node by "
        "node.\n\n"
        "Exits with 1 if they differ.",
    .example = "diff yesterday alps -o changes.png",
    .computes = true,
    .groups = {&group},
    .run = run_diff,
};
