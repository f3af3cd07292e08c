/* The block codecs: BC1 to BC5, and BC7. */
#include "format/dds_read.h"

#include <string.h>

struct bits {
    const uint8_t *bytes;
    int at;
};

static int take(struct bits *bits, int count)
{
    int value = 0;
    for (int i = 0; i < count; i++, bits->at++)
        value |= (bits->bytes[bits->at / 8] >> bits->at % 8 & 1) << i;
    return value;
}

static uint8_t widen(int value, int bits)
{
    return value << (8 - bits) | value >> (2 * bits - 8);
}

static void decode_colours(const uint8_t *block, bool may_cut_out, uint8_t texels[16][4])
{
    struct bits bits = {block, 0};
    int ends[] = {block[0] | block[1] << 8, block[2] | block[3] << 8};
    bool thirds = !may_cut_out || ends[0] > ends[1];
    uint8_t colours[4][4] = {
        {0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, thirds ? 255 : 0}};
    for (int end = 0; end < 2; end++)
        for (int channel = 2; channel >= 0; channel--)
            colours[end][channel] = widen(take(&bits, 5 + channel % 2), 5 + channel % 2);
    for (int channel = 0; channel < 3; channel++) {
        int first = colours[0][channel], second = colours[1][channel];
        colours[2][channel] = thirds ? (2 * first + second + 1) / 3 : (first + second) / 2;
        colours[3][channel] = thirds ? (first + 2 * second + 1) / 3 : 0;
    }
    for (int i = 0; i < 16; i++)
        memcpy(texels[i], colours[block[4 + i / 4] >> 2 * (i % 4) & 3], 4);
}

static void decode_ramp(const uint8_t *block, int channel, uint8_t texels[16][4])
{
    uint8_t levels[8] = {block[0], block[1], [7] = 255};
    int steps = block[0] > block[1] ? 7 : 5;
    for (int i = 1; i < steps; i++)
        levels[i + 1] = ((steps - i) * block[0] + i * block[1] + steps / 2) / steps;
    struct bits bits = {block, 16};
    for (int i = 0; i < 16; i++)
        texels[i][channel] = levels[take(&bits, 3)];
}

/* For each of BC7's partitions: every texel's subset, and the texels whose index is a bit short. */
static const uint16_t two_subsets[64] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80,
    0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310,
    0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA,
    0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC,
    0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6,
    0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};
static const uint32_t three_subsets[64] = {
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};
static const uint8_t second_anchor[64] = {
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
    8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
    2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15};
static const uint16_t further_anchors[64] = {
    0x8008, 0x0108, 0x8100, 0x8008, 0x8100, 0x8008, 0x8008, 0x8100, 0x8100, 0x8100, 0x8040,
    0x8040, 0x8040, 0x8020, 0x8008, 0x0108, 0x8008, 0x0108, 0x8100, 0x8008, 0x8008, 0x0108,
    0x8040, 0x0500, 0x0028, 0x8100, 0x0140, 0x0440, 0x8100, 0x8020, 0x8400, 0x8100, 0x8100,
    0x8008, 0x8008, 0x0420, 0x0440, 0x0500, 0x0300, 0x8400, 0x8040, 0x8008, 0x8100, 0x8020,
    0x8008, 0x8040, 0x8040, 0x8100, 0x8008, 0x8008, 0x8020, 0x8020, 0x8020, 0x8100, 0x8020,
    0x8400, 0x8020, 0x8400, 0x8100, 0xA000, 0x8008, 0x9000, 0x8008, 0x0108};

/* Counts of bits, but for the subsets. */
static const struct mode {
    int subsets, partition, rotation, selector, colour, alpha;
    int own_low_bit, shared_low_bit, index, second_index;
} modes[] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

static void take_ends(struct bits *bits, const struct mode *mode, int ends[6][4])
{
    int extra = mode->own_low_bit + mode->shared_low_bit, low = 0;
    for (int channel = 0; channel < 4; channel++)
        for (int end = 0; end < 2 * mode->subsets; end++)
            ends[end][channel] = take(bits, channel < 3 ? mode->colour : mode->alpha);
    for (int end = 0; end < 2 * mode->subsets; end++) {
        low = mode->own_low_bit || end % 2 == 0 ? take(bits, extra) : low;
        for (int channel = 0; channel < 4; channel++) {
            int size = channel < 3 ? mode->colour : mode->alpha;
            ends[end][channel] =
                size ? widen(ends[end][channel] << extra | low, size + extra) : 255;
        }
    }
}

/* As shares of 64. */
static void take_indices(struct bits *bits, int size, unsigned anchors, int shares[16])
{
    int most = (1 << size) - 1;
    for (int i = 0; i < 16; i++)
        shares[i] = (64 * take(bits, size - (int)(anchors >> i & 1)) + most / 2) / most;
}

static void decode_bc7(const uint8_t *block, uint8_t texels[16][4])
{
    if (block[0] == 0) {
        memset(texels, 0, 16 * sizeof *texels);
        return;
    }
    const struct mode *mode = &modes[__builtin_ctz(block[0])];
    struct bits bits = {block, __builtin_ctz(block[0]) + 1};
    int partition = take(&bits, mode->partition), rotation = take(&bits, mode->rotation);
    int selector = take(&bits, mode->selector), ends[6][4] = {0}, shares[2][16] = {0};
    take_ends(&bits, mode, ends);
    unsigned anchors = mode->subsets == 3   ? further_anchors[partition]
                       : mode->subsets == 2 ? 1U << second_anchor[partition]
                                            : 0;
    take_indices(&bits, mode->index, anchors | 1, shares[0]);
    if (mode->second_index)
        take_indices(&bits, mode->second_index, 1, shares[1]);
    for (int i = 0; i < 16; i++) {
        size_t subset = mode->subsets == 3 ? three_subsets[partition] >> 2 * i & 3
                                           : mode->subsets == 2 && two_subsets[partition] >> i & 1;
        for (int channel = 0; channel < 4; channel++) {
            int share = shares[mode->second_index && (channel == 3) != selector][i];
            int to = !rotation                 ? channel
                     : channel == 3            ? rotation - 1
                     : channel == rotation - 1 ? 3
                                               : channel;
            texels[i][to] = ((64 - share) * ends[2 * subset][channel] +
                             share * ends[2 * subset + 1][channel] + 32) >>
                            6;
        }
    }
}

void tb_bc_decode(int codec, const uint8_t *block, uint8_t texels[16][4])
{
    if (codec == 7)
        decode_bc7(block, texels);
    else if (codec <= 3)
        decode_colours(codec == 1 ? block : block + 8, codec == 1, texels);
    for (int i = 0; codec == 2 && i < 16; i++)
        texels[i][3] = 17 * (block[i / 2] >> 4 * (i % 2) & 15);
    if (codec >= 3 && codec <= 5)
        decode_ramp(block, codec == 3 ? 3 : 0, texels);
    if (codec == 5)
        decode_ramp(block + 8, 1, texels);
}
