#include "cli/options/common.h"

#include "base/threads.h"
#include "compute/device.h"

#define REPORT(field) offsetof(struct tb_report_options, field)
static const struct tb_option report_options[] = {
    {.name = "json",
     .kind = TB_OPT_FLAG,
     .at = REPORT(json),
     .help = "Print the result as one JSON object, on failure too"},
    {.name = "quiet",
     .letter = 'q',
     .kind = TB_OPT_FLAG,
     .at = REPORT(quiet),
     .help = "Print only warnings and errors"},
    {.name = "strict",
     .kind = TB_OPT_FLAG,
     .at = REPORT(strict),
     .help = "On any warning, exit with 1 and leave the outputs as they were"},
    {.name = "help",
     .letter = 'h',
     .kind = TB_OPT_FLAG,
     .at = REPORT(help),
     .help = "Describe the command: -h in one screen, and --help with every option"},
    {0},
};

const struct tb_option_group tb_report_group = {
    .title = "Reporting", .topic = "running", .options = report_options};

#define COMPUTE(field) offsetof(struct tb_compute_options, field)
static const struct tb_option compute_options[] = {
    {.name = "jobs",
     .letter = 'j',
     .kind = TB_OPT_INT,
     .at = COMPUTE(jobs),
     .max = TB_MAX_JOBS,
     .fallback = "0",
     .value = "N",
     .help = "Worker threads; 0 uses every core"},
    {.name = "device",
     .idle = "none of the work that was done is of a kind that a GPU can do",
     .kind = TB_OPT_CHOICE,
     .at = COMPUTE(device),
     .choices = tb_device_names,
     .fallback = "auto",
     .help = "Where kernels run. auto takes a hardware GPU when that pays; gpu takes any Vulkan "
             "device. The bytes written are the same"},
    {.name = "memory",
     .kind = TB_OPT_INT,
     .at = COMPUTE(memory),
     .min = 128,
     .max = 1 << 22,
     .value = "MB",
     .help = "Keep the process within this many megabytes, with fewer threads if need be"},
    {.name = "compress",
     .idle = "no file of a compressed kind is written",
     .kind = TB_OPT_CHOICE,
     .at = COMPUTE(compress),
     .choices = tb_compression_names,
     .help = "How hard to compress outputs (default: fast, or what the terrain was made with)"},
    {.name = "overwrite",
     .idle = "nothing is written",
     .kind = TB_OPT_FLAG,
     .at = COMPUTE(overwrite),
     .help = "Replace files that terrabake did not write, or exported ones that were edited since"},
    {.name = "allow-network",
     .idle = "no source is read",
     .kind = TB_OPT_FLAG,
     .at = COMPUTE(allow_network),
     .help = "Let a source, such as a VRT, name a URL"},
    {.name = "timings",
     .kind = TB_OPT_FLAG,
     .at = COMPUTE(timings),
     .help = "Say where the time went"},
    {0},
};

const struct tb_option_group tb_compute_group = {
    .title = "Running", .topic = "running", .options = compute_options};

static const struct tb_option terrain_output_options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .required = true,
     .value = "TERRAIN",
     .help = "The terrain folder to write"},
    {0},
};

const struct tb_option_group tb_terrain_output_group = {.title = "Output",
                                                        .options = terrain_output_options};
