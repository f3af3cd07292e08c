/* Every word passes through a shell, and on its way there through Make or through YAML and GitHub's
 * expressions. No word holds a control character. */
#include "cli/plan/plan.h"

#include <string.h>

enum dialect { IN_SHELL, IN_MAKE, IN_GITHUB };

static void add_word(struct tb_text *text, const char *word, enum dialect dialect)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,";
    if (word[0] && !word[strspn(word, plain)]) {
        tb_text_add(text, " %s", word);
        return;
    }
    /* Double quotes, since linters take a $ in single ones for a mistake. */
    tb_text_add(text, " \"");
    for (const char *at = word; *at; at++) {
        if (strchr("\"$`\\", *at))
            tb_text_add(text, "\\");
        tb_text_add(text, "%c", *at);
        if (*at == '$' && dialect == IN_MAKE)
            tb_text_add(text, "$");
        if (*at == '$' && at[1] == '{' && dialect == IN_GITHUB) /* ${{ opens an expression */
            tb_text_add(text, "\\\n          ");
    }
    tb_text_add(text, "\"");
}

static void add_words(struct tb_text *text, struct tb_list words, enum dialect dialect)
{
    for (int i = 0; i < words.count; i++)
        add_word(text, words.items[i], dialect);
}

void tb_plan_for_make(struct tb_text *text, const struct tb_job_plan *plan)
{
    tb_text_add(text,
                "# Made by `terrabake plan`. Run it in the same folder: make -j %d -f FILE\n"
                "TERRABAKE ?= terrabake\n"
                "SHARDS =",
                plan->shards);
    for (int shard = 1; shard <= plan->shards; shard++)
        tb_text_add(text, " %d", shard);
    tb_text_add(text, "\n\n.PHONY: terrain\nterrain: round%d\n\t$(TERRABAKE)", plan->last_round);
    add_words(text, plan->words, IN_MAKE);
    for (int round = plan->first_round; round <= plan->last_round; round++) {
        tb_text_add(text, "\n\nROUND%d = ", round);
        tb_text_add(text, round == 0 ? "round0-1" : "$(SHARDS:%%=round%d-%%)", round);
        tb_text_add(text,
                    "\n.PHONY: round%d $(ROUND%d)\n"
                    "round%d: $(ROUND%d)\n"
                    "$(ROUND%d): round%d-%%:",
                    round, round, round, round, round, round);
        if (round > plan->first_round)
            tb_text_add(text, " round%d", round - 1);
        tb_text_add(text, "\n\t$(TERRABAKE)");
        add_words(text, plan->words, IN_MAKE);
        tb_text_add(text, " --round %d --shard $*/%d", round, plan->shards);
    }
    tb_text_add(text, "\n");
}

static void add_slurm_job(struct tb_text *text, const struct tb_job_plan *plan)
{
    tb_text_add(text, " \"$@\" <<'END'\n#!/bin/sh\nexec \"${TERRABAKE:-terrabake}\"");
    add_words(text, plan->words, IN_SHELL);
}

void tb_plan_for_slurm(struct tb_text *text, const struct tb_job_plan *plan)
{
    tb_text_add(
        text,
        "#!/bin/sh\n"
        "# Made by `terrabake plan`. Run it in the same folder, which every node must see. What "
        "you\n"
        "# add goes to sbatch: sh FILE --cpus-per-task=16 --time=60. It prints the last job's id.\n"
        "set -eu\n"
        "\n"
        "# Each job waits for the one before, and is cancelled if that fails.\n"
        "job=\n"
        "submit() {\n"
        "    job=$(sbatch --parsable --kill-on-invalid-dep=yes "
        "${job:+\"--dependency=afterok:$job\"} "
        "\"$@\")\n"
        "    job=${job%%%%;*}\n"
        "}\n");
    for (int round = plan->first_round; round <= plan->last_round; round++) {
        tb_text_add(text, "\nsubmit --job-name=terrabake-round%d --array=1-%d", round,
                    tb_steps_in_round(plan, round));
        add_slurm_job(text, plan);
        tb_text_add(text, " --round %d --shard \"$SLURM_ARRAY_TASK_ID/%d\"\nEND\n", round,
                    plan->shards);
    }
    tb_text_add(text, "\nsubmit --job-name=terrabake-last");
    add_slurm_job(text, plan);
    tb_text_add(text, "\nEND\necho \"$job\"\n");
}

static const char github_start[] =
    "# Made by `terrabake plan`, at the top of the repository. It expects terrabake's source in\n"
    "# tools/terrabake, as a submodule. The jobs share nothing but what they upload.\n"
    "name: terrain\n"
    "on: [push, workflow_dispatch]\n"
    "permissions:\n"
    "  contents: read\n"
    "\n"
    "jobs:\n"
    "  program:\n"
    "    runs-on: ubuntu-latest\n"
    "    steps:\n"
    "      - uses: actions/checkout@v4\n"
    "        with:\n"
    "          submodules: true\n"
    "      - name: Compile terrabake\n"
    "        run: |\n"
    "          docker run --rm -v \"$PWD/tools/terrabake:/source\" -w /source debian:13 \\\n"
    "            sh -c 'apt-get update && apt-get install -y make && make dist-linux'\n"
    "      - uses: actions/upload-artifact@v4\n"
    "        with:\n"
    "          name: program\n"
    "          path: tools/terrabake/build/terrabake-*-linux-*.tar.gz\n"
    "          overwrite: true\n";

static const char github_setup[] =
    "    steps:\n"
    "      - uses: actions/checkout@v4\n"
    "        with:\n"
    "          lfs: true\n"
    "      - uses: actions/download-artifact@v4\n"
    "        with:\n"
    "          name: program\n"
    "          path: terrabake-program\n"
    "      - name: Unpack terrabake\n"
    "        run: |\n"
    "          tar -xf terrabake-program/*.tar.gz -C terrabake-program --strip-components 1\n"
    "          echo \"$PWD/terrabake-program\" >>\"$GITHUB_PATH\"\n";

static const char github_download[] = "      - uses: actions/download-artifact@v4\n"
                                      "        with:\n"
                                      "          pattern: round*\n"
                                      "          merge-multiple: true\n"
                                      "          path: " TB_PLAN_CACHE "\n";

static void add_github_round(struct tb_text *text, const struct tb_job_plan *plan, int round)
{
    bool is_first = round == plan->first_round;
    tb_text_add(text,
                "\n  round%d:\n"
                "    needs: %s\n"
                "    runs-on: ubuntu-latest\n"
                "    strategy:\n"
                "      fail-fast: false\n"
                "      matrix:\n"
                "        shard: [1",
                round, is_first ? "program" : tb_phrase("round%d", round - 1).text);
    for (int shard = 2; shard <= tb_steps_in_round(plan, round); shard++)
        tb_text_add(text, ", %d", shard);
    tb_text_add(text,
                "]\n%s%s"
                "      - name: Bake a share, and keep only what is new\n"
                "        env:\n"
                "          SHARD: ${{ matrix.shard }}\n"
                "        run: |\n"
                "          mkdir -p " TB_PLAN_CACHE "\n"
                "          find " TB_PLAN_CACHE
                " -type f -printf '%%i %%p\\n' >\"$RUNNER_TEMP/earlier\"\n"
                "          terrabake",
                github_setup, is_first ? "" : github_download);
    add_words(text, plan->words, IN_GITHUB);
    tb_text_add(text,
                " --round %d --shard \"$SHARD/%d\"\n"
                "          find " TB_PLAN_CACHE
                " -type f -printf '%%i %%p\\n' | sort - \"$RUNNER_TEMP/earlier\" |\n"
                "            uniq -d | cut -d ' ' -f 2 | xargs -r rm\n"
                "      - uses: actions/upload-artifact@v4\n"
                "        with:\n"
                "          name: round%d-${{ matrix.shard }}\n"
                "          path: " TB_PLAN_CACHE "\n"
                "          if-no-files-found: ignore\n"
                "          compression-level: 0\n"
                "          retention-days: 1\n"
                "          overwrite: true\n",
                round, plan->shards, round);
}

void tb_plan_for_github(struct tb_text *text, const struct tb_job_plan *plan)
{
    tb_text_add(text, "%s", github_start);
    for (int round = plan->first_round; round <= plan->last_round; round++)
        add_github_round(text, plan, round);
    tb_text_add(text,
                "\n  terrain:\n"
                "    needs: round%d\n"
                "    runs-on: ubuntu-latest\n"
                "%s%s"
                "      - name: Put the terrain together\n"
                "        run: |\n"
                "          terrabake",
                plan->last_round, github_setup, github_download);
    add_words(text, plan->words, IN_GITHUB);
    tb_text_add(text, "\n          tar -cf terrain.tar --exclude .cache --no-unquote --");
    add_words(text, plan->outputs, IN_GITHUB);
    tb_text_add(text, "\n"
                      "      - uses: actions/upload-artifact@v4\n"
                      "        with:\n"
                      "          name: terrain\n"
                      "          path: terrain.tar\n"
                      "          compression-level: 0\n"
                      "          overwrite: true\n");
}
