// A thread's own loops: with no trips, nested, one after another, and updating memory.
#include "data.h"

#define EACH_ROW                                                                                   \
    int i = GLOBAL_X;                                                                              \
    if (i >= n)                                                                                    \
    return

__global__ void row_sum(const float *a, float *out, int n, int m) {
    EACH_ROW;
    float sum = 0.5f;
    for (int k = 0; k < m; k++)
        sum = sum * 0.75f + a[i * m + k];
    out[i] = sum;
}
__global__ void column_sum(const short *a, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        out[i] += a[k * n + i];
}
__global__ void last_trip_stays(const int *a, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        out[i] = a[k * n + i];
}
__global__ void last_match_stays(const int *a, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        if (a[k * n + i] > 90)
            out[i] = k;
}
__global__ void set_then_updated(const int *a, int *out, int n, int m) {
    EACH_ROW;
    out[i] = 1;
    for (int k = 0; k < m; k++)
        out[i] = (out[i] * 3 + a[i * m + k]) % 10007;
    out[i] -= 5;
}
__global__ void running_sum(const int *a, int *out, int n, int m) {
    EACH_ROW;
    int sum = 0;
    for (int k = 0; k < m; k++)
        out[i * m + k] = sum += a[i * m + k];
}
__global__ void running_sum_in_place(int *a, const int *first, int n, int m) {
    EACH_ROW;
    int start = first[i];
    for (int k = 1; k < m; k++)
        a[i * m + k] += a[i * m + k - 1] + start;
}
__global__ void shifts_left(int *a, const int *first, int n, int m) {
    EACH_ROW;
    int start = first[i];
    for (int k = 1; k < m; k++)
        a[i * m + k - 1] = a[i * m + k] + start;
}
__global__ void backwards(const int *a, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = m - 1; k >= 0; k--)
        sum = sum * 3 + a[i * m + k];
    out[i] = sum;
}
__global__ void every_third(const unsigned char *a, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = 1; k <= m - 1; k += 3)
        sum = sum * 3 + a[i * m + k];
    out[i] = sum;
}
__global__ void any_step(const int *a, int *out, int n, int m, int step) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = 0; k < m; k += step)
        sum = sum * 3 + a[i * m + k];
    out[i] = sum;
}
__global__ void up_to_itself(const int *a, int *out, int n) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = 0; k < i; k++)
        sum = sum * 3 + a[k];
    out[i] = sum;
}
__global__ void from_itself(const int *a, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = i; k < m; k++)
        sum = sum * 3 + a[k - i] * a[k];
    out[i] = sum;
}
__global__ void window(const short *a, const short *taps, int *out, int n, int m) {
    EACH_ROW;
    int sum = 0;
    for (int k = 0; k < m; k++)
        if (i - k >= 0)
            sum += a[i - k] * taps[k];
    out[i] = sum;
}
__global__ void fixed_trips(const short *a, int *out, int n) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = 0; k < 13; k++)
        sum = sum * 3 + a[i + k];
    for (int k = 0; k < 75; k++)
        sum = sum * 5 + a[i + k];
    out[i] = sum;
}
__global__ void searches(const int *a, int *out, int n, int m) {
    EACH_ROW;
    int k = 0;
    for (; k < m; k++)
        if (a[i * m + k] > 80)
            break;
    out[i] = k;
}
__global__ void skips(const int *a, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0, kept = 0; k < m; k++, kept++) {
        if (a[i * m + k] & 1)
            continue;
        out[i * m + k] = kept += 2;
    }
}
__global__ void returns_in_loop(const int *a, const int *first, int *out, int n, int m) {
    EACH_ROW;
    int start = first[i];
    for (int k = 0; k < m; k++)
        if (a[i * m + k] == start)
            return;
    out[i] = -1;
}
__global__ void returns_beside_loop(const int *first, int *rows, int *out, int n, int m) {
    EACH_ROW;
    if (i < m) {
        if (first[i] < 9)
            return;
    } else {
        for (int k = 0; k < m; k++)
            rows[i * m + k] += k;
    }
    out[i] = i;
}
__global__ void length_from_data(const int *lengths, const int *a, int *out, int n) {
    EACH_ROW;
    int sum = 0;
    for (int k = 0; k < lengths[i] % 8; k++)
        sum += a[k];
    out[i] = sum;
}
__global__ void loop_in_one_arm(const int *first, const int *a, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = first[i];
    if (sum & 1) {
        for (int k = 0; k < m; k++)
            sum = sum * 3 + a[k];
    } else {
        sum = 0;
    }
    out[i] = sum;
}
__global__ void loop_in_each_arm(const int *a, const int *b, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 1;
    if (m % 2)
        for (int k = 0; k < m; k++)
            sum = sum * 3 + a[k];
    else
        for (int k = 0; k < m; k++)
            sum = sum * 5 + b[k];
    out[i] = sum;
}
__global__ void nested(const int *a, int *out, int n, int m, int p) {
    EACH_ROW;
    unsigned sum = 0;
    for (int j = 0; j < p; j++) {
        sum += 7;
        for (int k = 0; k < m; k++)
            sum = sum * 3 + a[(j * m + k) * n + i];
        sum ^= j;
    }
    out[i] = sum;
}
__global__ void cell_for_each_trip(const int *a, const int *b, int *out, int n, int m, int p) {
    EACH_ROW;
    for (int j = 0; j < p; j++)
        for (int k = 0; k < m; k++)
            out[i * p + j] += a[i * m + k] * b[k * p + j];
}
__global__ void cell_for_each_inner_trip(const int *a, int *out, int n, int m, int p) {
    EACH_ROW;
    for (int j = 0; j < p; j++)
        for (int k = 0; k < m; k++)
            out[i * m + k] = (out[i * m + k] * 3 + a[j]) % 10007;
}
__global__ void cells_of_inner_siblings(const int *a, int *rows, int *out, int n, int m, int p) {
    EACH_ROW;
    for (int j = 0; j < p; j++) {
        for (int k = 0; k < m; k++)
            rows[i * p + j] = a[k] + j;
        for (int k = 0; k < m; k++)
            out[i] += rows[i * p + j] * a[k];
    }
}
__global__ void no_trips_within_short_loop(const int *a, int *out, int n) {
    EACH_ROW;
    for (int j = 0; j < 3; j++) {
        out[i * 3 + j] = j;
        for (int k = i; k < i; k++)
            out[i * 3 + j] *= a[k];
    }
}
__global__ void trips_overlap(const int *a, int *out, int n, int m, int p) {
    EACH_ROW;
    for (int j = 0; j < p; j++)
        for (int k = 0; k < m; k++)
            out[i * (m + p) + j + k] = a[k] + 100 * j;
}
__global__ void trips_overlap_backwards(const int *a, int *out, int n, int m, int step) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        out[(m - 1 - k) * step + i] = a[k];
}
__global__ void short_trips_overlap(const int *a, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++) {
        out[i * (m + 1) + k] = a[k];
        out[i * (m + 1) + k + 1] = -1 - a[k];
    }
}
__global__ void normalizes(const int *a, int *out, int n, int m) {
    EACH_ROW;
    int most = 0, sum = 1;
    for (int k = 0; k < m; k++)
        most = max(most, a[i * m + k]);
    for (int k = 0; k < m; k++)
        sum += out[i * m + k] = most - a[i * m + k];
    for (int k = 0; k < m; k++)
        out[i * m + k] = out[i * m + k] * 1000 / sum;
}
__global__ void cell_read_by_next_loop(const int *a, int *row, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    for (int k = 0; k < m; k++)
        row[i * m] += a[k];
    for (int k = 0; k < m; k++)
        sum = sum * 3 + row[i * m + k];
    out[i] = sum;
}
__global__ void cell_stored_by_last_loop(const int *a, int *row, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        row[i * m + k] = a[k];
    for (int k = 0; k < m; k++)
        row[i * m] += a[k];
}
__global__ void cell_overwritten_by_next_loop(const int *a, int *row, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        row[i * m] += a[k];
    for (int k = 0; k < m; k++)
        row[i * m + k] = a[k];
}
__global__ void store_before_loop(const int *a, int *row, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    row[i * (m + 1)] = 1000;
    for (int k = 0; k <= m; k++)
        sum = sum * 3 + row[i * (m + 1) + k];
    out[i] = sum + a[i];
}
__global__ void load_after_loop(const int *a, int *row, int *out, int n, int m) {
    EACH_ROW;
    for (int k = 0; k < m; k++)
        row[i * (m + 1) + k] = a[k];
    out[i] = row[i * (m + 1)];
}
__global__ void load_before_loop(const int *a, int *row, int n, int m) {
    EACH_ROW;
    int pivot = row[i * (m + 1) + m / 2];
    for (int k = 0; k < m; k++)
        row[i * (m + 1) + k] = a[k] + pivot;
}
__global__ void pivot_in_loop(const int *a, int *row, int n, int m) {
    EACH_ROW;
    int start = a[i];
    for (int k = 0; k < m; k++)
        row[i * m + k] += row[i * m + m / 2] + start;
}
__global__ void siblings_in_a_loop(const int *a, int *row, int *out, int n, int m, int p) {
    EACH_ROW;
    unsigned sum = 0;
    for (int j = 0; j < p; j++) {
        for (int k = 0; k < m; k++)
            sum = sum * 3 + row[i * m + k];
        for (int k = 0; k < m; k++)
            row[i * m + k] = sum + a[k];
    }
    out[i] = sum;
}
__global__ void local_array(const unsigned char *a, int *out, int n, int m) {
    EACH_ROW;
    int counts[4] = {0};
    for (int k = 0; k < m; k++)
        counts[a[i * m + k] & 3]++;
    for (int j = 0; j < 4; j++)
        out[4 * i + j] = counts[j];
}
__global__ void walks_a_pointer(const int *a, int *out, int n, int m) {
    EACH_ROW;
    unsigned sum = 0;
    const int *p = a + i;
    for (int k = 0; k < m; k++, p += n)
        sum = sum * 3 + *p;
    out[i] = sum;
}

static void launch_all(int n, int m, int p) {
    int grid = blocks(n, 32), all = n * m;
    row_sum<<<grid, 32>>>(Floats(all), Floats(n), n, m);
    column_sum<<<grid, 32>>>(Data<short>(all), Ints(m > 0 ? n : 0), n, m);
    last_trip_stays<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    last_match_stays<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    set_then_updated<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    running_sum<<<grid, 32>>>(Ints(all), Ints(all), n, m);
    running_sum_in_place<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    shifts_left<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    backwards<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    every_third<<<grid, 32>>>(Bytes(all), Ints(n), n, m);
    any_step<<<grid, 32>>>(Ints(all), Ints(n), n, m, p + 1);
    up_to_itself<<<grid, 32>>>(Ints(n - 1), Ints(n), n);
    from_itself<<<grid, 32>>>(Ints(m), Ints(n), n, m);
    window<<<grid, 32>>>(Data<short>(n), Data<short>(min(m, n)), Ints(n), n, m);
    fixed_trips<<<grid, 32>>>(Data<short>(n + 74), Ints(n), n);
    searches<<<grid, 32>>>(Ints(all), Ints(n), n, m);
    skips<<<grid, 32>>>(Ints(all), Ints(all), n, m);
    returns_in_loop<<<grid, 32>>>(Ints(all), Ints(n), Ints(n), n, m);
    length_from_data<<<grid, 32>>>(Ints(n), Ints(7), Ints(n), n);
    loop_in_one_arm<<<grid, 32>>>(Ints(n), Ints(m), Ints(n), n, m);
    loop_in_each_arm<<<grid, 32>>>(Ints(m % 2 * m), Ints(m % 2 ? 0 : m), Ints(n), n, m);
    nested<<<grid, 32>>>(Ints(all * p), Ints(n), n, m, p);
    cell_for_each_trip<<<grid, 32>>>(Ints(all), Ints(m * p), Ints(n * p), n, m, p);
    cell_for_each_inner_trip<<<grid, 32>>>(Ints(p), Ints(all), n, m, p);
    cells_of_inner_siblings<<<grid, 32>>>(Ints(m), Ints(n * p), Ints(n), n, m, p);
    no_trips_within_short_loop<<<grid, 32>>>(Ints(n), Ints(3 * n), n);
    trips_overlap<<<grid, 32>>>(Ints(m), Ints(n * (m + p)), n, m, p);
    trips_overlap_backwards<<<grid, 32>>>(Ints(m), Ints(all), n, m, p % 2 * n);
    short_trips_overlap<<<grid, 32>>>(Ints(m), Ints(all + n), n, m);
    normalizes<<<grid, 32>>>(Ints(all), Ints(all), n, m);
    cell_read_by_next_loop<<<grid, 32>>>(Ints(m), Ints(all), Ints(n), n, m);
    cell_stored_by_last_loop<<<grid, 32>>>(Ints(m), Ints(all), n, m);
    cell_overwritten_by_next_loop<<<grid, 32>>>(Ints(m), Ints(all), n, m);
    store_before_loop<<<grid, 32>>>(Ints(n), Ints(all + n), Ints(n), n, m);
    load_after_loop<<<grid, 32>>>(Ints(m), Ints(all + n), Ints(n), n, m);
    load_before_loop<<<grid, 32>>>(Ints(m), Ints(all + n), n, m);
    pivot_in_loop<<<grid, 32>>>(Ints(n), Ints(all), n, m);
    siblings_in_a_loop<<<grid, 32>>>(Ints(m), Ints(all), Ints(n), n, m, p);
    returns_beside_loop<<<grid, 32>>>(Ints(n), Ints(all), Ints(n), n, m);
    local_array<<<grid, 32>>>(Bytes(all), Ints(4 * n), n, m);
    walks_a_pointer<<<grid, 32>>>(Ints(all), Ints(n), n, m);
}

int main() {
    const int sizes[][3] = {{0, 5, 2},   {5, 0, 2},   {5, 3, 0},   {1, 1, 1},   {2, 2, 70},
                            {3, 300, 2}, {32, 64, 3}, {33, 65, 4}, {70, 17, 5}, {261, 7, 1}};
    for (const int *size : sizes)
        launch_all(size[0], size[1], size[2]);
    return cudaDeviceSynchronize();
}
