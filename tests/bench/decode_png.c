/* decode_png FILE...: libpng alone, a row at a time, as the floor for importing those files. */
#include <png.h>
#include <stdlib.h>

/* libpng ends the program on an error, as it has nowhere to jump. */
static void decode(FILE *file)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_info(png, info);
    png_bytep row = png_malloc(png, png_get_rowbytes(png, info));
    for (png_uint_32 y = 0; y < png_get_image_height(png, info); y++)
        png_read_row(png, row, NULL);
    png_free(png, row);
    png_destroy_read_struct(&png, &info, NULL);
}

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (!file) {
            perror(paths[i]);
            return 1;
        }
        decode(file);
        fclose(file);
    }
    return 0;
}
