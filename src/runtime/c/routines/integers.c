static int32_t $_limit(int32_t x, int32_t low, int32_t high) {
    return x < low ? low : x > high ? high : x;
}

/* A number's reading is (number - offset) * gain. Halves round away from 0. */
typedef struct {
    float offset, gain;
} $_unit;

static int16_t $_reading(float x, const $_unit *unit) {
    float twice = (x - unit->offset) * (2.0f * unit->gain);
    int32_t halves = (int32_t)$_clamp(twice, -65534.0f, 65534.0f);
    return (int16_t)((halves + (halves < 0 ? -1 : 1)) / 2);
}

/* A reading's z-score is (limit(reading - centre) * factor + addend) >> shift, where 2048 is 1. */
typedef struct {
    int32_t centre, reach, factor, addend, shift;
} $_channel;

/* The z-score up to 4. Beyond, each doubling adds 2, up to 16. A missing reading has 0. */
static int32_t $_score(int32_t reading, const $_channel *c) {
    if (reading == $$_MISSING) return 0;
    int32_t score = $_limit(reading - c->centre, -c->reach, c->reach) * c->factor + c->addend;
    score >>= c->shift;
    int32_t size = score < 0 ? -score : score, base = 4096;
    if (size <= 8192) return score;
    for (; size >= 16384; size >>= 1) base += 4096;
    size = $_limit(base + (size >> 1), 0, 32767);
    return score < 0 ? -size : size;
}

/* Each ramp rises from -1/2 to 1/2 between two knots. */
static void $_integer_ramps(int32_t score, const int16_t *knots, int32_t count, int16_t *out) {
    for (int32_t i = 0; i < count; i++) {
        int32_t low = knots[i], high = knots[i + 1];
        int32_t height = score <= low ? 0 : score >= high ? 2048 : (score - low) * 2048 / (high - low);
        out[i] = (int16_t)(height - 1024);
    }
}

/* Sets one of count + 1 features. The last stands for an unknown category. */
static void $_integer_category(int32_t reading, int32_t count, int marks_missing, int16_t *out) {
    for (int32_t i = 0; i <= count; i++) out[i] = 0;
    if (marks_missing && reading == $$_MISSING) return;
    out[reading >= 0 && reading < count ? reading : count] = 2048;
}

/* What becomes of a sum: it is shifted, looked up in any table, and held within limits. */
typedef struct {
    int32_t shift, lowest, highest;
    const int16_t *table;
} $_activation;

static int16_t $_activate(const $_activation *activation, int32_t sum) {
    int32_t z = sum >> activation->shift;
    if (activation->table) {
        int32_t place = $_limit(z, -32768, 32767) + 32768;
        const int16_t *entry = activation->table + (place >> 8);
        z = entry[0] + ((int32_t)entry[1] - entry[0]) * (place & 255) / 256;
    }
    return (int16_t)(z < activation->lowest ? activation->lowest
        : z > activation->highest ? activation->highest : z);
}

/* A layer. Units come in fours, whose weights alternate so that one load of an input serves all.
 * Any last units come one after the other. No sum can overflow: certinet checked each unit. */
static void $_integer_dense(const int8_t *w, const int32_t *biases, const int16_t *in,
        int32_t fan_in, int32_t units, const $_activation *activation, int16_t *out) {
    for (; units >= 4; units -= 4, biases += 4, out += 4) {
        int32_t a = biases[0], b = biases[1], c = biases[2], d = biases[3], x;
        const int16_t *value = in, *end = in + (fan_in & ~3);
        for (; value != end; value += 4, w += 16) {
            x = value[0], a += w[0] * x, b += w[1] * x, c += w[2] * x, d += w[3] * x;
            x = value[1], a += w[4] * x, b += w[5] * x, c += w[6] * x, d += w[7] * x;
            x = value[2], a += w[8] * x, b += w[9] * x, c += w[10] * x, d += w[11] * x;
            x = value[3], a += w[12] * x, b += w[13] * x, c += w[14] * x, d += w[15] * x;
        }
        for (; value != in + fan_in; w += 4) {
            x = *value++, a += w[0] * x, b += w[1] * x, c += w[2] * x, d += w[3] * x;
        }
        out[0] = $_activate(activation, a), out[1] = $_activate(activation, b);
        out[2] = $_activate(activation, c), out[3] = $_activate(activation, d);
    }
    for (; units > 0; units--) {
        int32_t sum = *biases++;
        const int16_t *value = in, *end = in + (fan_in & ~3);
        for (; value != end; value += 4, w += 4) {
            sum += w[0] * (int32_t)value[0] + w[1] * (int32_t)value[1];
            sum += w[2] * (int32_t)value[2] + w[3] * (int32_t)value[3];
        }
        while (value != in + fan_in) sum += *w++ * (int32_t)*value++;
        *out++ = $_activate(activation, sum);
    }
}

/* Each channel's largest value, or its sum. */
static void $_integer_pool(const int16_t *in, int32_t pixels, int32_t channels, int is_largest,
        const $_activation *activation, int16_t *out) {
    for (int32_t c = 0; c < channels; c++) {
        int32_t result = in[c];
        for (int32_t i = c + channels; i < pixels * channels; i += channels) {
            result = !is_largest ? result + in[i] : in[i] > result ? in[i] : result;
        }
        out[c] = $_activate(activation, result);
    }
}

/* How far one class's logit lies above the largest of the others. */
static int32_t $_lead(const int16_t *logits, int32_t count, int32_t own) {
    int32_t rival = -32768;
    for (int32_t i = 0; i < count; i++) {
        if (i != own && logits[i] > rival) rival = logits[i];
    }
    return logits[own] - rival;
}

/* The square root, rounded down. */
static uint32_t $_root(uint32_t value) {
    uint32_t root = 0;
    for (uint32_t step = 32768u; step != 0; step >>= 1) {
        if ((root | step) * (root | step) <= value) root |= step;
    }
    return root;
}

/* The angle of (x, y) in 256ths of an eighth of a turn, by a parabola in each eighth. */
static int32_t $_integer_eighths(int32_t x, int32_t y) {
    int32_t across = x < 0 ? -x : x, up = y < 0 ? -y : y;
    int32_t ratio = up > across ? across * 256 / up : up * 256 / across;
    int32_t angle = ratio + (ratio * (256 - ratio) * 89 >> 16);
    if (up > across) angle = 512 - angle;
    if (x < 0) angle = 1024 - angle;
    return y < 0 ? 2048 - angle : angle;
}

/* Histograms of Sobel gradients. Each is shared, in 256ths, among four cells and two directions. */
static void $_integer_gradients(const $_image *image, const int16_t *in, uint32_t *sums) {
    int32_t height = image->height, width = image->width, channels = image->channels;
    for (int32_t i = 0; i < image->down * image->across * channels * 8; i++) sums[i] = 0;
    for (int32_t at = 0; at < height * width * channels; at++) {
        int32_t y = at / channels / width, x = at / channels % width, dx = 0, dy = 0;
        for (int32_t v = -1; v <= 1; v++) {
            for (int32_t u = -1; u <= 1; u++) {
                if (y + v < 0 || y + v >= height || x + u < 0 || x + u >= width) continue;
                int32_t pixel = $_limit(in[at + (v * width + u) * channels], -4095, 4095);
                dx += pixel * u * (v ? 1 : 2), dy += pixel * v * (u ? 1 : 2);
            }
        }
        if (dx == 0 && dy == 0) continue;
        uint32_t size = $_root((uint32_t)(dx * dx + dy * dy));
        int32_t places[3], whole[3];
        places[0] = (2 * y + 1) * image->down * 128 / height + 128;
        places[1] = (2 * x + 1) * image->across * 128 / width + 128;
        places[2] = $_integer_eighths(dx, dy) + 256;
        for (int32_t corner = 0; corner < 8; corner++) {
            int32_t share = 1;
            for (int32_t i = 0; i < 3; i++) {
                whole[i] = (places[i] >> 8) - (corner >> i & 1);
                share *= corner >> i & 1 ? 256 - (places[i] & 255) : places[i] & 255;
            }
            if (whole[0] < 0 || whole[0] >= image->down) continue;
            if (whole[1] < 0 || whole[1] >= image->across) continue;
            int32_t cell = (whole[0] * image->across + whole[1]) * channels + at % channels;
            uint32_t *sum = sums + cell * 8 + whole[2] % 8, part = size * (uint32_t)(share >> 8) >> 12;
            *sum = *sum + part < part ? 0xFFFFFFFFu : *sum + part;
        }
    }
}

/* Takes the roots of the sums, centres them and scales them to a length of 8. */
static void $_normalise(uint32_t *sums, int32_t count, int16_t *out) {
    uint32_t mean = 0, doublings = 0;
    uint64_t squares = 0;
    for (int32_t i = 0; i < count; i++) mean += sums[i] = $_root(sums[i]);
    mean /= (uint32_t)count;
    for (int32_t i = 0; i < count; i++) squares += (sums[i] - mean) * (sums[i] - mean);
    for (; squares > 0xFFFFFFFFu; squares >>= 2) doublings++;
    int32_t norm = squares ? (int32_t)($_root((uint32_t)squares) << doublings) : 1;
    for (int32_t i = 0; i < count; i++) {
        out[i] = (int16_t)$_limit(((int32_t)sums[i] - (int32_t)mean) * 16384 / norm, -32767, 32767);
    }
}
