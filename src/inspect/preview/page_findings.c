/* page_findings.c: the page's first screen, which says whether anything is wrong, and where. */
#include "inspect/preview/page.h"

#include "inspect/check/findings.h"
#include "inspect/preview/holes.h"
#include "stage/atlas/geometry.h"

static const double MUCH_DROPPED = 0.05; /* of all weight; from here on the verdict stands out */

struct page_findings {
    struct tb_text *verdicts, *panel;
    struct tb_folder *folder;
    const struct tb_page_census *census;
};

/* Adds a verdict, and starts the part of the panel that it links to. `tone` is a class. */
static void add_verdict(const struct page_findings *found, const char *id, const char *tone,
                        struct tb_phrase verdict, bool has_details)
{
    tb_text_add(found->verdicts, "<li class=%s>", tone);
    if (has_details) {
        tb_text_add(found->verdicts, "<a href=#%s>%s</a>\n", id, verdict.text);
        tb_text_add(found->panel, "<h2 id=%s class=%s>%s</h2>\n", id, tone, verdict.text);
    } else {
        tb_text_add(found->verdicts, "%s\n", verdict.text);
    }
}

static struct tb_phrase counted(uint64_t count, const char *noun)
{
    return count ? tb_phrase("%llu %s%s", (unsigned long long)count, noun, count > 1 ? "s" : "")
                 : tb_phrase("No %ss", noun);
}

static struct tb_phrase percent(double share)
{
    return share > 0 && share < 0.00005 ? tb_phrase("&lt;0.01%%")
                                        : tb_phrase("%.2f%%", 100 * share);
}

/* Takes a list of {id, message}. */
static void add_remarks(const struct page_findings *found, json_t *remarks)
{
    size_t i;
    json_t *remark;
    json_array_foreach (remarks, i, remark) {
        const char *id, *message;
        if (json_unpack(remark, "{ss ss}", "id", &id, "message", &message) != 0)
            continue;
        tb_page_add_text(found->panel, "<p><code>", id, "</code> ");
        tb_page_add_text(found->panel, "", message, "</p>\n");
    }
    json_decref(remarks);
}

static void add_logged(const struct page_findings *found, bool notes)
{
    json_t *remarks = json_array(), *stage, *remark;
    size_t i, j;
    json_array_foreach (found->folder->warnings.stages, i, stage)
        json_array_foreach (stage, j, remark)
            if (json_is_true(json_object_get(remark, "note")) == notes)
                json_array_append(remarks, remark);
    size_t count = json_array_size(remarks);
    add_verdict(found, notes ? "notes" : "warnings",
                notes   ? "plain"
                : count ? "bad"
                        : "good",
                counted(count, notes ? "note" : "warning"), count > 0);
    add_remarks(found, remarks);
}

static void add_warnings(const struct page_findings *found)
{
    if (found->folder->warnings.stages) {
        add_logged(found, false);
        return;
    }
    add_verdict(found, "warnings", "plain", tb_phrase("Warnings and notes unknown"), true);
    tb_text_add(found->panel,
                "<p>Not known: the terrain's .cache folder, which kept them, is gone.</p>\n");
}

static bool add_seams(const struct page_findings *found, struct tb_error *err)
{
    struct tb_folder *folder = found->folder;
    if (!folder->stages[TB_ATLAS]) {
        add_verdict(found, "seams", "plain", tb_phrase("No atlas to have seams"), false);
        return true;
    }
    struct tb_checker checker = {
        .run = folder->files.run, .folder = folder, .findings = json_array()};
    struct tb_atlas atlas;
    bool ok = tb_atlas_of(&atlas, folder, err) && tb_packing_of(&checker.packing, folder, err) &&
              tb_check_atlas(&checker, err);
    size_t count = json_array_size(checker.findings);
    int safe = ok ? tb_atlas_last_safe_level(&atlas, TB_ATLAS_HEIGHT) : 0;
    if (count > 0) {
        add_verdict(found, "seams", "bad",
                    tb_phrase("%s in the atlas", counted(count, "fault").text), true);
    } else if (ok && safe < atlas.levels - 1) {
        add_verdict(found, "seams", "plain", tb_phrase("Seams past level %d", safe), true);
        tb_text_add(found->panel,
                    "<p>With this atlas's filter and gutter, blocks agree on their heights only up "
                    "to level %d of %d.</p>\n",
                    safe, atlas.levels - 1);
    } else {
        add_verdict(found, "seams", "good", tb_phrase("No seams"), false);
    }
    add_remarks(found, checker.findings);
    return ok;
}

static void add_empty_layers(const struct page_findings *found)
{
    const struct tb_terrain *terrain = &found->folder->terrain;
    const struct tb_page_census *census = found->census;
    struct tb_text details = {0};
    int count = 0;
    for (int i = 0; i < terrain->layer_count; i++) {
        if ((census->packed ? census->packed : census->painted)[i] > 0)
            continue;
        count++;
        tb_page_add_text(&details, "<p><b>", terrain->layer_names[i], "</b> ");
        tb_text_add(&details,
                    census->painted[i] > 0 ? "is painted, but packing keeps none of it in %s.</p>\n"
                                           : "is painted nowhere in %s.</p>\n",
                    census->scope);
    }
    add_verdict(found, "empty", count ? "bad" : "good", counted(count, "empty layer"), count > 0);
    tb_page_add_part(found->panel, &details);
}

/* A button that flies to a sample. `size` is how many samples it is to show. */
static void add_place(const struct page_findings *found, struct tb_phrase label, int x, int y,
                      int size)
{
    tb_text_add(found->panel,
                "<button data-place=\"%d,%d,%d\"><span>%s</span> <span>at %d,%d</span></button>\n",
                x, y, size, label.text, x, y);
}

static void add_packing(const struct page_findings *found)
{
    const struct tb_page_census *census = found->census;
    const json_t *derived = found->folder->stages[TB_DERIVE];
    if (!census->packed) {
        add_verdict(found, "packing", "plain", tb_phrase("Not packed yet"), false);
        return;
    }
    double dropped = json_number_value(json_object_get(derived, "dropped_weight"));
    add_verdict(found, "packing", dropped < MUCH_DROPPED ? "good" : "bad",
                tb_phrase("%s of weight dropped", percent(dropped).text), true);
    tb_text_add(found->panel,
                "<p>That much of the whole terrain's paint is lost by keeping two layers a sample. "
                "%s of the edges between samples show a step that nobody painted. Over %s, the "
                "packed layers differ from the painted ones by %s on average.</p>\n",
                percent(json_number_value(json_object_get(derived, "false_edges"))).text,
                census->scope, percent(census->mean_error).text);
    if (census->worst.value > 0.0001F) /* less is the rounding of floats */
        add_place(found, tb_phrase("Worst error %.1f%%", 100 * census->worst.value),
                  census->window.x + census->worst.x, census->window.y + census->worst.y, 1);
}

static void list_holes(const struct page_findings *found, const struct tb_holes *holes)
{
    const struct tb_page_census *census = found->census;
    add_verdict(found, "holes", holes->count ? "plain" : "good", counted(holes->count, "hole"),
                holes->count > 0);
    if (holes->count == 0)
        return;
    tb_text_add(found->panel, "<p>In all, %s: %s of %s.", counted(holes->samples, "sample").text,
                percent((double)holes->samples / (double)tb_area(census->window)).text,
                census->scope);
    if (holes->count > (uint64_t)holes->listed)
        tb_text_add(found->panel, " These are the largest %d; <code>--window</code> finds others.",
                    holes->listed);
    tb_text_add(found->panel, "</p>\n<div class=places>\n");
    for (const struct tb_hole *hole = holes->largest; hole < holes->largest + holes->listed; hole++)
        add_place(found, counted(hole->samples, "sample"), hole->widest.x + hole->widest.width / 2,
                  hole->widest.y, TB_MAX(hole->bounds.width, hole->bounds.height));
    tb_text_add(found->panel, "</div>\n");
}

static bool add_holes(const struct page_findings *found, struct tb_error *err)
{
    struct tb_holes holes = {0};
    if (tb_folder_has(found->folder, "holes.tif")) {
        struct tb_node *flags = tb_folder_open_map(found->folder, "holes.tif", err);
        bool ok = flags && tb_find_holes(flags, found->census->window, &holes, err);
        tb_node_close(flags);
        if (!ok)
            return false;
    }
    list_holes(found, &holes);
    return true;
}

bool tb_page_add_findings(struct tb_text *verdicts, struct tb_text *panel, struct tb_folder *folder,
                          const struct tb_page_census *census, struct tb_error *err)
{
    const struct page_findings found = {verdicts, panel, folder, census};
    add_warnings(&found);
    if (!add_seams(&found, err))
        return false;
    add_empty_layers(&found);
    add_packing(&found);
    if (!add_holes(&found, err))
        return false;
    if (folder->warnings.stages)
        add_logged(&found, true);
    return true;
}
