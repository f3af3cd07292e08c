/* write_reference FOLDER: the man pages, the recipe schema and the shell completions. */
#include "base/json.h"
#include "base/os/files.h"
#include "cli/recipe/recipe.h"
#include "reference.h"

#include <stdio.h>
#include <stdlib.h>

static void save(const char *folder, const char *name, struct tb_text *text)
{
    struct tb_error err;
    struct tb_path path = tb_path_join(folder, name);
    if (!tb_make_folders(tb_path_folder(path.text).text, &err) ||
        !tb_replace_file(path.text, text->data, text->length, &err)) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
    tb_text_free(text);
    *text = (struct tb_text){0};
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: write_reference FOLDER\n", stderr);
        return 2;
    }
    struct tb_text text = {0};
    write_program_page(&text);
    save(argv[1], "man/terrabake.1", &text);
    for (const struct tb_command *const *command = tb_commands; *command; command++) {
        write_command_page(&text, *command);
        save(argv[1], tb_phrase("man/terrabake-%s.1", (*command)->name).text, &text);
        if ((*command)->takes_recipes) {
            struct tb_error err;
            json_t *schema = tb_recipe_schema(*command);
            char *dumped = tb_json_text(schema, &err);
            tb_text_add(&text, "%s", dumped);
            save(argv[1], "docs/recipe.schema.json", &text);
            free(dumped);
            json_decref(schema);
        }
    }
    write_bash_completion(&text);
    save(argv[1], "completions/terrabake", &text);
    write_zsh_completion(&text);
    save(argv[1], "completions/_terrabake", &text);
    write_fish_completion(&text);
    save(argv[1], "completions/terrabake.fish", &text);
    return 0;
}
