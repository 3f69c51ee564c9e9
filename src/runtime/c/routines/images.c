/* An image's size, and the size of its grid of features. */
typedef struct {
    int32_t height, width, channels, down, across;
    float divisor;
} $_image;

/* Outside the image all is zero. */
static float $_pixel(const $_image *image, const float *in, int32_t y, int32_t x) {
    if (y < 0 || y >= image->height || x < 0 || x >= image->width) return 0.0f;
    return in[(y * image->width + x) * image->channels] / image->divisor;
}

/* The low frequencies of each channel's discrete cosine transform. */
static void $_dct(const $_image *image, const float *down, const float *across, const float *in,
        float *out) {
    $_fill(0.0f, image->down * image->across * image->channels, out);
    for (int32_t channel = 0; channel < image->channels; channel++) {
        for (int32_t y = 0; y < image->height; y++) {
            for (int32_t u = 0; u < image->across; u++) {
                float sum = 0.0f;
                for (int32_t x = 0; x < image->width; x++) {
                    sum += $_pixel(image, in + channel, y, x) * across[x * image->across + u];
                }
                for (int32_t v = 0; v < image->down; v++) {
                    int32_t at = (v * image->across + u) * image->channels + channel;
                    out[at] += sum * down[y * image->down + v];
                }
            }
        }
    }
}

/* The angle of (x, y) in eighths of a turn, from 0 to 8 (Abramowitz and Stegun, 4.4.47). */
static float $_eighths(float x, float y) {
    int is_steep = $_abs(y) > $_abs(x);
    float r = $_abs(is_steep ? x : y) / ($_abs(is_steep ? y : x) + 1.1754944e-38f), s = r * r;
    float angle = (((0.02652807f * s - 0.1083947f) * s + 0.2293626f) * s - 0.4205504f) * s;
    angle = r * (angle + 1.273069f);
    if (is_steep) angle = 2.0f - angle;
    if (x < 0.0f) angle = 4.0f - angle;
    return y < 0.0f ? 8.0f - angle : angle;
}

/* Shares a pixel's gradient between two directions, and between the four nearest cells. */
static void $_share(const $_image *image, int32_t y, int32_t x, float size, float angle,
        float *out) {
    float row = ((float)y + 0.5f) * ((float)image->down / (float)image->height) + 0.5f;
    float column = ((float)x + 0.5f) * ((float)image->across / (float)image->width) + 0.5f;
    int32_t direction = (int32_t)angle;
    float upper = size * (angle - (float)direction);
    float lower_share = row - (float)(int32_t)row, right_share = column - (float)(int32_t)column;
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t v = (int32_t)row - corner / 2, u = (int32_t)column - corner % 2;
        if (v < 0 || v >= image->down || u < 0 || u >= image->across) continue;
        float share = corner / 2 ? 1.0f - lower_share : lower_share;
        share *= corner % 2 ? 1.0f - right_share : right_share;
        float *cell = out + (v * image->across + u) * image->channels * 8;
        cell[direction % 8] += (size - upper) * share;
        cell[(direction + 1) % 8] += upper * share;
    }
}

/* Histograms of Sobel gradients. Their roots are centred, and scaled to a fixed length. */
static int $_gradients(const $_image *image, float length, const float *in, float *out) {
    int32_t count = image->down * image->across * image->channels * 8;
    $_fill(0.0f, count, out);
    for (int32_t at = 0; at < image->height * image->width * image->channels; at++) {
        int32_t channel = at % image->channels, place = at / image->channels;
        int32_t y = place / image->width, x = place % image->width;
        float p[9];
        for (int32_t i = 0; i < 9; i++) {
            p[i] = $_pixel(image, in + channel, y + i / 3 - 1, x + i % 3 - 1);
        }
        float dx = (p[2] - p[0]) + 2.0f * (p[5] - p[3]) + (p[8] - p[6]);
        float dy = (p[6] - p[0]) + 2.0f * (p[7] - p[1]) + (p[8] - p[2]);
        float size = $_sqrt(dx * dx + dy * dy);
        if (!$_is_finite(size)) return 0;
        if (size > 0.0f) $_share(image, y, x, size, $_eighths(dx, dy), out + channel * 8);
    }
    float mean = 0.0f, norm = 0.0f;
    for (int32_t i = 0; i < count; i++) mean += out[i] = $_sqrt(out[i]);
    mean /= (float)count;
    for (int32_t i = 0; i < count; i++) norm += (out[i] - mean) * (out[i] - mean);
    norm = $_sqrt(norm);
    float factor = norm > 1e-12f ? length / norm : 0.0f;
    for (int32_t i = 0; i < count; i++) out[i] = (out[i] - mean) * factor;
    return 1;
}
