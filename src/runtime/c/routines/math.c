/* A float and its bits. */
typedef union {
    float number;
    uint32_t bits;
} $_word;

static uint32_t $_bits(float x) {
    $_word word;
    word.number = x;
    return word.bits;
}

static float $_with_bits(uint32_t bits) {
    $_word word;
    word.bits = bits;
    return word.number;
}

/* It reads the bits, so that -ffast-math cannot remove the test. */
static int $_is_finite(float x) {
    return ($_bits(x) << 1) < 0xFF000000u;
}

static int $_is_nan(float x) {
    return ($_bits(x) << 1) > 0xFF000000u;
}

static int $_all_finite(const float *values, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (!$_is_finite(values[i])) return 0;
    }
    return 1;
}

static void $_fill(float value, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) out[i] = value;
}

static float $_abs(float x) {
    return x < 0.0f ? -x : x;
}

static float $_clamp(float x, float low, float high) {
    return x < low ? low : x > high ? high : x;
}

/* Heron's method, from a halved exponent. What is not positive comes back as it is. */
static float $_sqrt(float x) {
    if (!(x > 0.0f)) return x;
    float root = $_with_bits(($_bits(x) >> 1) + 0x1FBB4000u);
    for (int step = 0; step < 3; step++) root = 0.5f * (root + x / root);
    return root;
}

/* The exponential of a number that is not positive: a power of two, times a Taylor series. */
static float $_exp(float x) {
    if (!$_is_finite(x) || x < -87.0f) return $_is_nan(x) ? x : 0.0f;
    int32_t halvings = (int32_t)(0.5f - x * 1.442695f);
    float rest = (x + (float)halvings * 0.693359375f) - (float)halvings * 2.1219444e-4f, sum = 1.0f;
    for (int power = 7; power > 0; power--) sum = 1.0f + sum * rest / (float)power;
    return sum * $_with_bits((uint32_t)(127 - halvings) << 23);
}

/* The logarithm of x / 2^halvings, for a positive and normal x, by the series of artanh. */
static float $_log(float x, int32_t halvings) {
    uint32_t shifted = $_bits(x) + (0x3F800000u - 0x3F3504F3u);
    float near_one = $_with_bits((shifted & 0x7FFFFFu) + 0x3F3504F3u);
    float t = (near_one - 1.0f) / (near_one + 1.0f), s = t * t;
    float series = 2.0f + s * (0.6666667f + s * (0.4f + s * (0.2857143f + s * 0.2222222f)));
    return (float)((int32_t)(shifted >> 23) - 127 - halvings) * 0.6931472f + t * series;
}

/* The first of the largest. */
static int32_t $_largest(const $_value *values, int32_t count) {
    int32_t best = 0;
    for (int32_t i = 1; i < count; i++) {
        if (values[i] > values[best]) best = i;
    }
    return best;
}

/* Adds softmax(scale * logits) to the sums. */
static void $_add_softmax(const float *logits, float scale, int32_t count, float *sums) {
    float top = logits[$_largest(logits, count)], total = 0.0f;
    for (int32_t i = 0; i < count; i++) total += $_exp((logits[i] - top) * scale);
    for (int32_t i = 0; i < count; i++) sums[i] += $_exp((logits[i] - top) * scale) / total;
}

/* Whether two results differ by no more than rounding explains. */
static int $_is_near(float found, float expected, float tolerance) {
    return $_is_finite(found) && $_abs(found - expected) <= tolerance;
}

/* ln(p / (1 - p)) for one class, from each class's probabilities summed over the draws. */
static float $_log_odds(const float *sums, float draws, int32_t count, int32_t own) {
    float rest = 0.0f;
    for (int32_t i = 0; i < count; i++) rest += i == own ? 0.0f : sums[i] / draws;
    return $_log($_clamp(sums[own] / draws, 1.1754944e-38f, 2.0f), 0)
        - $_log($_clamp(rest, 1.1754944e-38f, 2.0f), 0);
}

/* In the target's own units. Without a certified interval, low and high are the mean. */
typedef struct {
    double mean, deviation, low, high;
    int has_interval;
} $_estimate;
