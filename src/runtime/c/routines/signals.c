/* Each scale is a centre and a factor. Scores beyond 4 are drawn in. */
static void $_scale_all(const float *in, const float *scales, int32_t period, int32_t count,
        float *out) {
    for (int32_t i = 0; i < count; i++) {
        const float *scale = scales + i % period * 2;
        out[i] = $_draw_in((in[i] - scale[0]) * scale[1]);
    }
}

/* A window of samples. Its spectrum is that of the window, padded with zeros to a power of two. */
typedef struct {
    int32_t samples, channels, padded, bands;
    const float *scales, *roots;
    const int32_t *band_ends;
} $_signal;

/* Fills the line with a standardised channel less its mean. Returns the variance. */
static float $_load_channel(const $_signal *s, const float *in, int32_t channel, float *line,
        float *mean) {
    const float *scale = s->scales + 2 * channel;
    float sum = 0.0f, squares = 0.0f;
    for (int32_t i = 0; i < s->samples; i++) {
        sum += line[i] = (in[i * s->channels + channel] - scale[0]) * scale[1];
    }
    *mean = sum / (float)s->samples;
    for (int32_t i = 0; i < s->samples; i++) {
        line[i] -= *mean;
        squares += line[i] * line[i];
    }
    $_fill(0.0f, s->padded - s->samples, line + s->samples);
    return squares / (float)s->samples + 1e-6f;
}

/* The fast Fourier transform, in place. Each frequency ends where its reversed bits point. */
static void $_fourier(const $_signal *s, float *re, float *im) {
    for (int32_t half = s->padded / 2, step = 1; half > 0; half /= 2, step *= 2) {
        for (int32_t k = 0; k < half; k++) {
            float cosine = s->roots[2 * k * step], sine = s->roots[2 * k * step + 1];
            for (int32_t i = k; i < s->padded; i += 2 * half) {
                float x = re[i] - re[i + half], y = im[i] - im[i + half];
                re[i] += re[i + half], im[i] += im[i + half];
                re[i + half] = x * cosine + y * sine, im[i + half] = y * cosine - x * sine;
            }
        }
    }
}

/* A channel's mean, log deviation, skew, kurtosis and extremes, and then the root of each band's
 * share of its power. */
static void $_describe(const $_signal *s, const float *in, int32_t channel, float *re, float *im,
        float *out) {
    float variance = $_load_channel(s, in, channel, re, out), deviation = $_sqrt(variance);
    float count = (float)s->samples;
    out[1] = 0.5f * $_log(variance, 0) + variance * 0.0f;
    out[2] = out[3] = 0.0f;
    out[4] = out[5] = out[0];
    for (int32_t i = 0; i < s->samples; i++) {
        float score = re[i] / deviation, value = out[0] + re[i];
        out[2] += score * score * score / count;
        out[3] += score * score * score * score / count;
        if (value < out[4]) out[4] = value;
        if (value > out[5]) out[5] = value;
    }
    $_fill(0.0f, s->padded, im);
    $_fourier(s, re, im);
    for (int32_t band = 0, frequency = 1; band < s->bands; band++) {
        float power = 0.0f;
        for (; frequency < s->band_ends[band]; frequency++) {
            int32_t at = 0;
            for (int32_t low = 1; low < s->padded; low *= 2) at = 2 * at + ((frequency & low) != 0);
            power += re[at] * re[at] + im[at] * im[at];
        }
        out[6 + band] = $_sqrt(power / (variance * count * (float)(s->padded / 2)));
    }
}

/* The sum of each later sample times the earlier one so many places before it. */
static float $_lagged_product(const float *later, const float *earlier, int32_t lag, int32_t count) {
    float sum = 0.0f;
    for (int32_t i = lag; i < count; i++) sum += later[i] * earlier[i - lag];
    return sum;
}

/* The correlation of each channel with each earlier one, and then at lags of 1 and 4 samples how
 * much more it follows that one than leads it. */
static void $_correlate(const $_signal *s, const float *in, float *one, float *other, float *out) {
    for (int32_t first = 1; first < s->channels; first++) {
        float mean, variance = $_load_channel(s, in, first, one, &mean);
        for (int32_t second = 0; second < first; second++) {
            float product = variance * $_load_channel(s, in, second, other, &mean);
            float whole = (float)s->samples * $_sqrt(product);
            *out++ = $_lagged_product(one, other, 0, s->samples) / whole;
            for (int32_t lag = 1; lag <= 4; lag += 3) {
                float follows = $_lagged_product(one, other, lag, s->samples);
                *out++ = (follows - $_lagged_product(other, one, lag, s->samples)) / whole;
            }
        }
    }
}

/* Samples on their way to a window. Start with zeros in it, and set filled to 0 after a gap. */
typedef struct {
    int32_t filled;
    $_value window[$$_INPUTS];
} $_stream;

/* Adds a sample, and tells whether that completes a window. */
static int $_collect($_stream *stream, const $_value *sample) {
    if (stream->filled >= $$_WINDOW && stream->filled >= $$_HOP) {
        stream->filled -= $$_HOP;
        for (int32_t i = 0; i < stream->filled * $$_CHANNELS; i++) {
            stream->window[i] = stream->window[i + (int32_t)($$_HOP % $$_WINDOW) * $$_CHANNELS];
        }
    }
    for (int32_t i = 0; i < $$_CHANNELS && stream->filled < $$_WINDOW; i++) {
        stream->window[stream->filled * $$_CHANNELS + i] = sample[i];
    }
    return ++stream->filled == $$_WINDOW;
}
