// C's float functions, with C's results. Numbers under 1e-38 may count as zero.
#define fabsf abs
#define tb_bits_of floatBitsToInt
#define tb_float_of intBitsToFloat
#define NAN intBitsToFloat(0x7fc00000)
#define isnan(value) ((floatBitsToUint(value) & 0x7fffffff) > 0x7f800000)

uint64_t significand(float value)
{
    return floatBitsToUint(value) & 0x7fffff | 0x800000;
}

int exponent(float value)
{
    return floatBitsToInt(value) >> 23 & 255;
}

// From one bit more than a float holds. No quotient or root lies just half way between two floats.
uint rounded(int power, uint bits)
{
    return power < 1 ? 0 : power > 254 ? 0x7f800000 : (uint(power - 1) << 23) + (bits + 1 >> 1);
}

precise float tb_divide(float a, float b)
{
    if (exponent(a) % 255 == 0 || exponent(b) % 255 == 0)
        return a / b;
    int smaller = int(significand(a) < significand(b));
    uint bits = uint((significand(a) << 24 + smaller) / significand(b));
    return uintBitsToFloat((floatBitsToUint(a) ^ floatBitsToUint(b)) & 0x80000000 |
                           rounded(exponent(a) - exponent(b) + 127 - smaller, bits));
}

float sqrtf(float value)
{
    if (exponent(value) % 255 == 0)
        return sqrt(value);
    uint64_t square = significand(value) << 26 - exponent(value) % 2;
    uint64_t root = uint(sqrt(float(square)));
    root = (root + square / root) / 2;
    root -= uint(root * root > square);
    return uintBitsToFloat(rounded((exponent(value) + 127) / 2, uint(root)));
}
