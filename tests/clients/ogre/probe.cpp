// Asks a headless Ogre-Next what it makes of some files, and prints a line of JSON for each.
//
//     probe PLUGIN TEMPLATES samplers FILE MATERIAL...   the diffuse sampler of each material
//     probe PLUGIN TEMPLATES images FILE...              and writes the texels to FILE.texels
#include <OgreArchiveManager.h>
#include <OgreHlmsJson.h>
#include <OgreHlmsManager.h>
#include <OgreHlmsPbs.h>
#include <OgreHlmsPbsDatablock.h>
#include <OgreImage2.h>
#include <OgreLogManager.h>
#include <OgrePixelFormatGpuUtils.h>
#include <OgreRoot.h>
#include <OgreTextureBox.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

using namespace Ogre;

static std::string contents(const std::string &path)
{
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

static const char *filter(FilterOptions value)
{
    return value == FO_NONE     ? "none"
           : value == FO_POINT  ? "point"
           : value == FO_LINEAR ? "linear"
                                : "anisotropic";
}

static const char *addressing(TextureAddressingMode value)
{
    return value == TAM_WRAP     ? "wrap"
           : value == TAM_MIRROR ? "mirror"
           : value == TAM_CLAMP  ? "clamp"
                                 : "border";
}

static const char *comparison(CompareFunction value)
{
    return value == NUM_COMPARE_FUNCTIONS ? "disabled"
           : value == CMPF_ALWAYS_FAIL    ? "never"
           : value == CMPF_ALWAYS_PASS    ? "always"
           : value == CMPF_LESS           ? "less"
           : value == CMPF_LESS_EQUAL     ? "less_equal"
           : value == CMPF_EQUAL          ? "equal"
           : value == CMPF_NOT_EQUAL      ? "not_equal"
           : value == CMPF_GREATER_EQUAL  ? "greater_equal"
                                          : "greater";
}

static void print_sampler(const HlmsSamplerblock &block)
{
    const ColourValue &border = block.mBorderColour;
    printf(R"({"min": "%s", "mag": "%s", "mip": "%s", "u": "%s", "v": "%s", "w": "%s", )"
           R"("miplodbias": %g, "max_anisotropic": %g, "compare_function": "%s", )"
           R"("border": [%g, %g, %g, %g], "min_lod": %g, "max_lod": %g})"
           "\n",
           filter(block.mMinFilter), filter(block.mMagFilter), filter(block.mMipFilter),
           addressing(block.mU), addressing(block.mV), addressing(block.mW), block.mMipLodBias,
           block.mMaxAnisotropy, comparison(block.mCompareFunction), border.r, border.g, border.b,
           border.a, block.mMinLod, block.mMaxLod);
}

static void print_image(const std::string &path)
{
    std::string bytes = contents(path);
    DataStreamPtr stream(OGRE_NEW MemoryDataStream(&bytes[0], bytes.size(), false, true));
    Image2 image;
    image.load(stream, path.substr(path.rfind('.') + 1));
    std::ofstream texels(path + ".texels", std::ios::binary);
    for (uint8 level = 0; level < image.getNumMipmaps(); level++) {
        TextureBox box = image.getData(level);
        for (uint32 layer = 0; layer < box.numSlices; layer++)
            if (box.isCompressed())
                texels.write((const char *)box.at(0, 0, layer), box.bytesPerImage);
            else
                for (uint32 y = 0; y < box.height; y++)
                    texels.write((const char *)box.at(0, y, layer), box.width * box.bytesPerPixel);
    }
    printf(R"({"format": "%s", "size": [%u, %u], "layers": %u, "levels": %u})"
           "\n",
           PixelFormatGpuUtils::toString(image.getPixelFormat()), image.getWidth(),
           image.getHeight(), image.getNumSlices(), image.getNumMipmaps());
}

int main(int count, char **words)
{
    (new LogManager)->createLog("ogre.log", true, false, true);
    Root *root = new Root("", "", "");
    root->loadPlugin(words[1], false, nullptr);
    root->setRenderSystem(root->getAvailableRenderers().front());
    root->initialise(true);
    if (std::string(words[3]) == "images") {
        for (int i = 4; i < count; i++)
            print_image(words[i]);
    } else {
        HlmsManager *manager = root->getHlmsManager();
        Archive *templates = ArchiveManager::getSingleton().load(words[2], "FileSystem", true);
        manager->registerHlms(new HlmsPbs(templates, nullptr));
        HlmsJson(manager, nullptr)
            .loadMaterials(words[4], "General", contents(words[4]).c_str(), "");
        for (int i = 5; i < count; i++) {
            auto *material = static_cast<HlmsPbsDatablock *>(manager->getDatablock(words[i]));
            print_sampler(*material->getSamplerblock(PBSM_DIFFUSE));
        }
    }
    fflush(stdout);
    std::_Exit(0);
}
