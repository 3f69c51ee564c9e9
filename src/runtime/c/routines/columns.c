/* A column's mean, in two parts, and the reciprocal of its spread. */
typedef struct {
    float centre, remainder, factor;
} $_scale;

/* The z-score up to 4. Beyond, each doubling adds 2, up to 16. */
static float $_draw_in(float score) {
    uint32_t size = $_bits(score) & 0x7FFFFFFFu;
    if (size <= 0x40800000u) return score;
    float bent = size < 0x43800000u ? 4.0f + (float)(size - 0x40800000u) / 4194304.0f : 16.0f;
    return score < 0.0f ? -bent : bent;
}

static float $_standardise(float x, float fraction, const $_scale *scale) {
    return $_draw_in(((x - scale->centre) - (scale->remainder - fraction)) * scale->factor);
}

/* Reads columns of numbers. A missing one becomes the mean, and an infinite one fails. */
static int $_numbers(const float *in, const $_scale *scales, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) {
        if ($_is_missing(in[i])) out[i] = 0.0f;
        else if ($_is_finite(in[i])) out[i] = $_standardise(in[i], 0.0f, scales + i);
        else return 0;
    }
    return 1;
}

/* Shifts and scales columns of numbers, none of which may be missing. */
static int $_linear(const float *in, const $_scale *scales, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) {
        if (!$_is_finite(in[i])) return 0;
        out[i] = ((in[i] - scales[i].centre) - scales[i].remainder) * scales[i].factor;
    }
    return 1;
}

/* Each ramp rises from -1/2 to 1/2 between two knots. */
static void $_ramps(float score, const float *knots, int32_t count, float *out) {
    for (int32_t i = 0; i < count; i++) {
        out[i] = $_clamp((score - knots[i]) / (knots[i + 1] - knots[i]), 0.0f, 1.0f) - 0.5f;
    }
}

/* The category whose code is x, or else count. */
static int32_t $_position(float x, int32_t count) {
    int32_t code = $_is_finite(x) && x >= 0.0f && x < (float)count ? (int32_t)x : count;
    return (float)code < x ? count : code;
}

/* Sets one of count + 1 features. The last stands for an unknown category. */
static int $_category(float x, int32_t count, int marks_missing, float *out) {
    $_fill(0.0f, count + 1, out);
    if (!(marks_missing && $_is_nan(x))) out[$_position(x, count)] = 1.0f;
    return $_is_finite(x) || $_is_nan(x);
}

/* Two triangular waves, a quarter of a period apart. */
static void $_waves(uint32_t time, uint32_t period, float *out) {
    float phase = (float)(time % period) / (float)period;
    out[0] = $_abs(4.0f * phase - 2.0f) - 1.0f;
    out[1] = $_abs(4.0f * (phase + (phase < 0.75f ? 0.25f : -0.75f)) - 2.0f) - 1.0f;
}

/* A time's standardised value, and its place in the day. */
static int $_time(float second, const $_scale *scale, float *out) {
    $_fill(0.0f, 3, out);
    if (!$_is_finite(second) || second < 0.0f || second >= 86401.0f) return $_is_nan(second);
    out[0] = $_standardise((float)(uint32_t)second, 0.0f, scale);
    $_waves((uint32_t)second, 86400u, out + 1);
    return 1;
}

/* A date's standardised age, and its place in the year, the week and the day. */
static int $_date(float day, float second, const $_scale *scale, float *out) {
    $_fill(0.0f, 7, out);
    if (!$_is_finite(day) || day < -719162.0f || day > 2932896.0f) return $_is_nan(day);
    if (!$_is_finite(second) || second < 0.0f || second >= 86401.0f) return 0;
    if ((float)(int32_t)day < day || (float)(int32_t)day > day) return 0;
    uint32_t since_year_0 = (uint32_t)((int32_t)day + 719468);
    out[0] = $_standardise(day, (float)(uint32_t)second / 86400.0f, scale);
    $_waves(since_year_0 * 400u, 146097u, out + 1);
    $_waves(since_year_0, 7u, out + 3);
    $_waves((uint32_t)second, 86400u, out + 5);
    return 1;
}
