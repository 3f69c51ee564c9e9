/* One prediction's ChaCha8 stream, and the draws that are left of its last batches. */
typedef struct {
    uint32_t key[8], line[16];
    uint64_t lines;
    float normals[64];
    uint8_t gaps[64];
    int32_t spare_normals, spare_gaps;
    uint32_t keep;
} $_noise;

static void $_quarter_round(uint32_t *x, int a, int b, int c, int d) {
    for (int half = 0; half < 2; half++) {
        int first = half ? 8 : 16, second = half ? 7 : 12;
        x[a] += x[b];
        x[d] = (x[d] ^ x[a]) << first | (x[d] ^ x[a]) >> (32 - first);
        x[c] += x[d];
        x[b] = (x[b] ^ x[c]) << second | (x[b] ^ x[c]) >> (32 - second);
    }
}

/* Puts one block of ChaCha8 (Bernstein, 2008) in the line. */
static void $_chacha($_noise *noise, uint64_t stream, uint64_t block) {
    uint32_t start[16], *x = noise->line;
    start[0] = 0x61707865u, start[1] = 0x3320646Eu, start[2] = 0x79622D32u, start[3] = 0x6B206574u;
    for (int i = 0; i < 8; i++) start[4 + i] = noise->key[i];
    start[12] = (uint32_t)block, start[13] = (uint32_t)(block >> 32);
    start[14] = (uint32_t)stream, start[15] = (uint32_t)(stream >> 32);
    for (int i = 0; i < 16; i++) x[i] = start[i];
    for (int turn = 0; turn < 32; turn++) {
        int i = turn & 3, slant = turn >> 2 & 1;
        $_quarter_round(x, i, 4 + ((i + slant) & 3), 8 + ((i + 2 * slant) & 3),
            12 + ((i + 3 * slant) & 3));
    }
    for (int i = 0; i < 16; i++) x[i] += start[i];
}

/* The word for draw i of a batch, in which each line serves so many draws. */
static uint32_t $_word_for($_noise *noise, int32_t i, int32_t draws) {
    if ((i & (draws - 1)) == 0) $_chacha(noise, 0, noise->lines++);
    return noise->line[i & 15];
}

/* Derives a key for this prediction alone, as certinet's own engine does. */
static void $_start_noise($_noise *noise, const uint8_t *seed, uint64_t count) {
    for (int i = 0; i < 8; i++, seed += 4) {
        noise->key[i] = seed[0] | (uint32_t)seed[1] << 8 | (uint32_t)seed[2] << 16
            | (uint32_t)seed[3] << 24;
    }
    for (int level = 0; level < 2; level++) {
        $_chacha(noise, level ? count : 0u, level ? 0u : 7u);
        for (int i = 0; i < 8; i++) noise->key[i] = noise->line[i];
    }
    noise->lines = 0;
    noise->spare_normals = noise->spare_gaps = 0;
    noise->keep = 0;
}

/* An exponential draw, from so many low bits of a word. */
static float $_exponential(uint32_t word, int32_t bits) {
    return -$_log((float)(word & (((uint32_t)1 << bits) - 1u)) + 1.0f, bits);
}

/* Box and Muller's method: two words of 24 bits become two normal draws. */
static void $_box_muller(uint32_t radial, uint32_t angular, float *out) {
    float radius = $_sqrt(2.0f * $_exponential(radial, 24));
    float x = $_with_bits((angular & 0x7FFFFFu) | 0x3F800000u) - 1.5f, s = x * x;
    if (angular & 0x800000u) radius = -radius;
    out[0] = (((0.22008066f * s - 1.3320938f) * s + 4.058451f) * s - 4.9347954f) * s + 1.0f;
    out[16] = (((0.07756047f * s - 0.59824216f) * s + 2.5500698f) * s - 5.16771f) * s + 3.1415927f;
    out[0] *= radius;
    out[16] *= radius * x;
}

/* A standard normal draw. Three lines make 64 of them. */
static float $_normal($_noise *noise) {
    if (noise->spare_normals == 0) {
        uint32_t w[48];
        for (int i = 0; i < 48; i++) w[i] = $_word_for(noise, i, 16);
        for (int i = 0; i < 16; i++) {
            uint32_t top_bytes = w[i] >> 24 | w[16 + i] >> 24 << 8 | w[32 + i] >> 24 << 16;
            $_box_muller(w[i], w[16 + i], noise->normals + i);
            $_box_muller(w[32 + i], top_bytes, noise->normals + 32 + i);
        }
        noise->spare_normals = 64;
    }
    return noise->normals[64 - noise->spare_normals--];
}

static void $_normals($_noise *noise, float mean, float deviation, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) out[i] = mean + deviation * $_normal(noise);
}

static void $_laplaces($_noise *noise, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) {
        uint32_t word = $_word_for(noise, i, 16);
        out[i] = word >> 31 ? -$_exponential(word, 31) : $_exponential(word, 31);
    }
}

/* Zeros with probability drop / 65536, and otherwise ones. */
static void $_mask($_noise *noise, uint32_t drop, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) {
        uint32_t word = $_word_for(noise, i, 32);
        out[i] = ((i & 16 ? word >> 16 : word) & 0xFFFFu) < drop ? 0.0f : 1.0f;
    }
}

/* How many values are kept before the next zero. A gap of 64 ends in none. */
static int32_t $_gap($_noise *noise) {
    if (noise->spare_gaps == 0) {
        for (int i = 0; i < 64; i++) {
            uint32_t word = $_word_for(noise, i, 16) & 0x7FFFFFFFu;
            uint64_t chance = (uint64_t)1 << 47;
            uint8_t gap = 0;
            while (gap < 64 && word < (chance = chance * noise->keep >> 16) >> 16) gap++;
            noise->gaps[i] = gap;
        }
        noise->spare_gaps = 64;
    }
    return noise->gaps[64 - noise->spare_gaps--];
}

/* Zeros with a small probability, drop / 65536, from the gaps between them; otherwise ones. */
static void $_sparse_mask($_noise *noise, uint32_t drop, int32_t count, float *out) {
    if (noise->keep != 65536u - drop) noise->spare_gaps = 0;
    noise->keep = 65536u - drop;
    $_fill(1.0f, count, out);
    for (int32_t at = 0; drop != 0;) {
        int32_t gap = $_gap(noise);
        if ((at += gap) >= count) break;
        if (gap < 64) out[at++] = 0.0f;
    }
}

/* Floats, or bytes times a step, or else zeros. With a stride of 0 one value stands for all. */
typedef struct {
    const float *floats;
    const int8_t *bytes;
    float step;
    int32_t stride;
} $_tensor;

static float $_at(const $_tensor *tensor, int32_t index) {
    if (tensor->bytes) return tensor->step * (float)tensor->bytes[index];
    return tensor->floats ? tensor->floats[index * tensor->stride] : 0.0f;
}

/* Each weight and each bias is centre + spread * noise. */
typedef struct {
    $_tensor centres, spreads, bias_centres, bias_spreads;
} $_distribution;

/* Turns noise into one unit's weights, and after them its bias. */
static void $_to_weights(const $_distribution *layer, int32_t unit, int32_t fan_in, float *drawn) {
    for (int32_t i = 0, at = unit * fan_in; i < fan_in; i++, at++) {
        drawn[i] = $_at(&layer->centres, at) + $_at(&layer->spreads, at) * drawn[i];
    }
    drawn[fan_in] = $_at(&layer->bias_centres, unit)
        + $_at(&layer->bias_spreads, unit) * drawn[fan_in];
}

/* Adds to each unit's mean the noise of its Gaussian weights. Returns the sum of the variances. */
static float $_add_noise($_noise *noise, const $_distribution *layer, const float *in,
        int32_t fan_in, int32_t units, float *out) {
    float of_weights = 0.0f, total = 0.0f;
    for (int32_t unit = 0; unit < units; unit++) {
        if (unit == 0 || layer->spreads.stride != 0) {
            of_weights = 0.0f;
            for (int32_t i = 0; i < fan_in; i++) {
                float term = $_at(&layer->spreads, unit * fan_in + i) * in[i];
                of_weights += term * term;
            }
        }
        float of_bias = $_at(&layer->bias_spreads, unit), variance = of_weights + of_bias * of_bias;
        out[unit] += $_sqrt(variance) * $_normal(noise);
        total += variance;
    }
    return total;
}
