/* out = biases + scale * weights * in. There may be no biases. */
static void $_dense(const float *weights, float scale, const float *biases, const float *in,
        int32_t fan_in, int32_t units, float *out) {
    for (int32_t unit = 0; unit < units; unit++) {
        const float *value = in, *end = in + fan_in;
        float sum = 0.0f;
        do sum += *weights++ * *value++;
        while (value != end);
        out[unit] = (biases ? biases[unit] : 0.0f) + scale * sum;
    }
}

/* out = biases + scale * weights * in, for weights of a byte each. There may be no biases. */
static void $_dense_bytes(const int8_t *weights, float scale, const float *biases, const float *in,
        int32_t fan_in, int32_t units, float *out) {
    for (int32_t unit = 0; unit < units; unit++, weights += fan_in) {
        float sum = 0.0f;
        for (int32_t i = 0; i < fan_in; i++) sum += (float)weights[i] * in[i];
        out[unit] = (biases ? biases[unit] : 0.0f) + scale * sum;
    }
}

/* An image, and a window that slides over it. */
typedef struct {
    int32_t height, width, channels;
    int32_t window_height, window_width, stride_down, stride_across, top, left, stops_across;
} $_window;

/* Copies what the window covers at one of its stops, with the border beyond the image. */
static void $_gather(const $_window *w, const $_value *in, int32_t stop, $_value border,
        $_value *patch) {
    int32_t top = stop / w->stops_across * w->stride_down - w->top;
    int32_t left = stop % w->stops_across * w->stride_across - w->left;
    for (int32_t y = top; y < top + w->window_height; y++) {
        for (int32_t x = left; x < left + w->window_width; x++, patch += w->channels) {
            if (y < 0 || y >= w->height || x < 0 || x >= w->width) {
                for (int32_t c = 0; c < w->channels; c++) patch[c] = border;
            } else {
                const $_value *pixel = in + (y * w->width + x) * w->channels;
                for (int32_t c = 0; c < w->channels; c++) patch[c] = pixel[c];
            }
        }
    }
}

/* Each channel's largest value. The product keeps a NaN, which a comparison would drop. */
static void $_channel_maxima(const float *in, int32_t pixels, int32_t channels, float *out) {
    for (int32_t c = 0; c < channels; c++) {
        float top = in[c];
        for (int32_t i = c; i < pixels * channels; i += channels) {
            top = (in[i] > top ? in[i] : top) + in[i] * 0.0f;
        }
        out[c] = top;
    }
}

static void $_channel_means(const float *in, int32_t pixels, int32_t channels, float *out) {
    for (int32_t c = 0; c < channels; c++) {
        float share = 1.0f / (float)pixels, sum = 0.0f;
        for (int32_t i = c; i < pixels * channels; i += channels) sum += share * in[i];
        out[c] = sum;
    }
}

static float $_sigmoid(float z) {
    float lesser = $_exp(-$_abs(z));
    return (z < 0.0f ? lesser : 1.0f) / (1.0f + lesser);
}

/* Near zero the series is more exact than the difference. */
static float $_tanh(float z) {
    if ($_abs(z) > 0.125f) return 2.0f * $_sigmoid(2.0f * z) - 1.0f;
    return z - z * z * z * (0.33333334f - z * z * 0.13333334f);
}

/* The error function, within 2e-7 (Abramowitz and Stegun, 7.1.26). */
static float $_erf(float z) {
    float t = 1.0f / (1.0f + 0.3275911f * $_abs(z));
    float sum = (((1.0614054f * t - 1.4531521f) * t + 1.4214138f) * t - 0.28449672f) * t;
    float size = 1.0f - (sum + 0.2548296f) * t * $_exp(-z * z);
    return z < 0.0f ? -size : size;
}
