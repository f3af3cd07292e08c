/* By itself, so that the unit tests link without libtiff. */
#include "base/os/windows/native.h"

#include <tiffio.h>

struct tiff *tb_file_open_tiff(const char *path, const char *mode)
{
    struct tb_native_path native;
    return tb_native_path(&native, path) ? TIFFOpenW(native.text, mode) : NULL;
}
