// What every shader starts with: its step, and the arena as words.
#include "step.h"

layout(local_size_x = TB_GROUP_SIZE) in;
layout(push_constant) uniform Constants { tb_step step; };
layout(binding = 0, std430) buffer Words { uint words[]; };

// Work groups are limited in number, so a thread may take several items.
#define FOR_EACH_ITEM(item, count) \
    for (uint item = gl_GlobalInvocationID.x; item < (count); item += gl_NumWorkGroups.x * TB_GROUP_SIZE)

uint load_texel(uint at)
{
    return bitfieldExtract(words[at / 4], int(at % 4 * 8), int(step.texel_size * 8));
}

uvec4 load_bytes(uint at)
{
    return uvec4(words[at / 4]) >> uvec4(0, 8, 16, 24) & 255;
}

// Other threads write the rest of the word.
void store_byte(uint at, uint byte)
{
    atomicAnd(words[at / 4], ~(255u << at % 4 * 8));
    atomicOr(words[at / 4], (byte & 255) << at % 4 * 8);
}

void store_bytes(uint at, uvec4 bytes)
{
    words[at / 4] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}
