/* Some numbers of one kind within an element. RAW ones must be equal, whatever the tolerance. */
struct field { size_t offset, count; enum { RAW, UNSIGNED, SIGNED, FLOAT } kind; size_t size; const char *path; };

/* How one argument is compared. What lies between its fields is padding. */
struct check {
    const char *name;
    size_t size, element, field_count, axes, noise_count;
    const struct field *fields;
    const size_t *shape;
    int is_image, is_unordered, tolerates_floats, frees_zeros_and_nans;
    uint64_t ulp, int_tol;
    double rtol, atol, outliers;
    const double *noise;
};

/* `rank` counts up by one from each number to the next. */
struct number { uint64_t bits, rank; double value; };

static struct number number_at(const unsigned char *bytes, const struct field *field) {
    const uint64_t middle = 1ull << 63, sign = 1ull << (8 * field->size - 1);
    struct number number = {0, 0, 0};
    memcpy(&number.bits, bytes, field->size);
    uint64_t magnitude = number.bits & (sign - 1);
    if (field->kind == FLOAT) {
        uint32_t bits = field->size == 4 ? magnitude : magnitude << 13 | (magnitude >= 0x7c00 ? 0x7f800000 : 0);
        float single;
        memcpy(&single, &bits, 4);
        number.value = field->size == 2 ? single * 0x1p112 : single;
        if (field->size == 8) memcpy(&number.value, &magnitude, 8);
        if (number.bits & sign) number.value = -number.value;
        number.rank = number.bits & sign ? middle - magnitude : middle + magnitude;
    } else {
        number.rank = field->kind == SIGNED ? middle + magnitude - (number.bits & sign) : number.bits;
        number.value = field->kind == SIGNED ? (double)(int64_t)(number.rank - middle) : (double)number.bits;
    }
    return number;
}

static void print_number(struct number number, const struct field *field) {
    char text[40];
    if (field->kind == RAW) sprintf(text, "0x%02" PRIx64, number.bits);
    if (field->kind == UNSIGNED) sprintf(text, "%" PRIu64, number.bits);
    if (field->kind == SIGNED) sprintf(text, "%" PRId64, (int64_t)(number.rank - (1ull << 63)));
    for (int digits = 6; field->kind == FLOAT && digits <= 17; digits++) {
        sprintf(text, "%.*g", digits, number.value);
        if (field->size == 8 ? strtod(text, NULL) == number.value : strtof(text, NULL) == number.value) break;
    }
    fputs(text, stdout);
}

static void print_place(const struct check *check, size_t element) {
    size_t indices[33] = {element}, axes = check->axes ? check->axes : 1;
    for (size_t axis = axes - 1; axis > 0; axis--) {
        indices[axis] = indices[0] % check->shape[axis];
        indices[0] /= check->shape[axis];
    }
    printf("%s%s", check->is_unordered ? "sorted " : "", check->name);
    for (size_t axis = 0; axis < axes; axis++) {
        if (check->is_image) printf("%s%zu%s", axis ? ", " : "(", indices[axes - 1 - axis], axis + 1 < axes ? "" : ")");
        else printf("[%zu]", indices[axis]);
    }
}

/* Whether a NaN has only the first bit of its fraction, or all. */
static int is_a_plain_nan(struct number number, const struct field *field) {
    uint64_t first = 1ull << (field->size == 2 ? 9 : field->size == 4 ? 22 : 51), others = number.bits & (first - 1);
    return isnan(number.value) && number.bits & first && (others == 0 || others == first - 1);
}

/* `leeway` says how far down and up rounding may move the number, if it may. */
static int passes(const struct check *check, const struct field *field, struct number got, struct number expected, const double *leeway) {
    uint64_t steps = got.rank > expected.rank ? got.rank - expected.rank : expected.rank - got.rank;
    double error = field->kind == FLOAT ? got.value - expected.value : got.rank > expected.rank ? steps : -(double)steps;
    if (got.bits == expected.bits || field->kind == RAW) return got.bits == expected.bits;
    if (leeway && error != 0 && -error <= leeway[0] && error <= leeway[1]) return 1;
    if (field->kind != FLOAT) return steps <= check->int_tol;

    if (check->frees_zeros_and_nans && (steps == 0 || (is_a_plain_nan(got, field) && is_a_plain_nan(expected, field)))) return 1;
    if (!check->tolerates_floats) return 0;
    if (!isfinite(got.value) || !isfinite(expected.value)) return isnan(got.value) && isnan(expected.value);
    return steps <= check->ulp || (isfinite(error) && fabs(error) <= check->atol + check->rtol * fabs(expected.value));
}

static const struct check *being_sorted;

static int order_elements(const void *one, const void *other) {
    for (const struct field *field = being_sorted->fields; field < being_sorted->fields + being_sorted->field_count; field++) {
        for (size_t at = field->offset; at < field->offset + field->count * field->size; at += field->size) {
            uint64_t ours = number_at((const unsigned char *)one + at, field).rank;
            uint64_t theirs = number_at((const unsigned char *)other + at, field).rank;
            if (ours != theirs) return ours < theirs ? -1 : 1;
        }
    }
    return 0;
}

static void compare(const unsigned char *got_bytes, const unsigned char *expected_bytes, const struct check *check) {
    size_t numbers = 0, raw = 0, wrong = 0, inexcusable = 0, noise = 0;
    if (!memcmp(got_bytes, expected_bytes, check->size)) return;
    if (check->is_unordered) {
        unsigned char *both[] = {copy_of(got_bytes, check->size), copy_of(expected_bytes, check->size)};
        being_sorted = check;
        for (int side = 0; side < 2; side++) qsort(both[side], check->size / check->element, check->element, order_elements);
        got_bytes = both[0];
        expected_bytes = both[1];
    }

    for (size_t start = 0; start < check->size; start += check->element) {
        for (const struct field *field = check->fields; field < check->fields + check->field_count; field++) {
            for (size_t index = 0; index < field->count; index++) {
                size_t at = start + field->offset + index * field->size;
                if (at >= check->size) break;
                /* A number that the end cuts short is only bytes. */
                struct field cut = {0, 1, RAW, check->size - at, ""};
                const struct field *as = at + field->size > check->size ? &cut : field;
                struct number got = number_at(got_bytes + at, as), expected = number_at(expected_bytes + at, as);
                numbers++;
                raw += as->kind == RAW;

                while (noise < check->noise_count && check->noise[3 * noise] < at) noise++;
                int has_noise = noise < check->noise_count && check->noise[3 * noise] == at;
                if (passes(check, as, got, expected, has_noise ? &check->noise[3 * noise + 1] : NULL)) continue;
                inexcusable += as->kind == RAW || ((!isfinite(got.value) || !isfinite(expected.value)) && !(isnan(got.value) && isnan(expected.value)));
                if (wrong++ >= 5) continue;

                print_place(check, start / check->element);
                printf(index ? "%s + %zu: expected " : "%s: expected ", field->path, index);
                print_number(expected, as);
                fputs(", got ", stdout);
                print_number(got, as);
                putchar('\n');
            }
        }
    }
    if (!wrong) return;
    int are_outliers = !inexcusable && (double)wrong / (numbers - raw) <= check->outliers;
    printf("%s: %zu of %zu numbers differ%s\n", check->name, wrong, numbers, are_outliers ? ", which may be outliers" : "");
    differences += !are_outliers;
}
