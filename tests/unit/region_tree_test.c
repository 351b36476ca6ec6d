/* The tree of regions, against a plain map of each byte's owner. */
#include "runtime/api/region_tree.c" /* NOLINT(bugprone-suspicious-include) */

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { BYTES = 2000, LARGEST = 24, STEPS = 20000 };

void *cudac2c_new(size_t bytes) {
    return calloc(1, bytes);
}

static unsigned char memory[BYTES + 2 * LARGEST];
static size_t owner_sizes[sizeof memory]; /* 0 for a free byte */

static size_t first_gap(size_t start, size_t bytes) {
    for (size_t at = start; at < start + bytes && at < sizeof memory; at++)
        if (owner_sizes[at])
            start = at + 1;
    return start;
}

static void set_owner(const Cudac2cRegion *region, size_t size) {
    for (size_t i = 0; i < region->size; i++)
        owner_sizes[region->base - memory + i] = size;
}

static void test_agrees_with_a_map(void **state) {
    (void)state;
    RegionTree *tree = NULL;
    for (uint64_t step = 1; step <= STEPS; step++) {
        uint64_t random = hash_of(step) >> 20;
        size_t at = random % BYTES, size = 1 + random / BYTES % LARGEST, gap = first_gap(at, size);
        assert_int_equal(cudac2c_tree_find_gap(tree, (uintptr_t)(memory + at), size),
                         (uintptr_t)(memory + gap));
        const Cudac2cRegion *found = cudac2c_tree_search(tree, (uintptr_t)(memory + at));
        assert_int_equal(found && found->base <= memory + at ? found->size : 0, owner_sizes[at]);
        if (found && owner_sizes[at] && step % 2) {
            set_owner(found, 0);
            cudac2c_tree_remove(&tree, found);
        } else if (gap < BYTES) {
            Cudac2cRegion region = {memory + gap, size};
            set_owner(&region, size);
            cudac2c_tree_insert(&tree, region);
        }
        size_t largest = 0;
        for (size_t i = 0; i < sizeof memory; i++)
            largest = larger(largest, owner_sizes[i]);
        assert_int_equal(cudac2c_tree_largest_size(tree), largest);
    }
    while (tree)
        cudac2c_tree_remove(&tree, cudac2c_tree_search(tree, 0));
}

static size_t depth_of(const RegionTree *tree) {
    return tree ? 1 + larger(depth_of(tree->left), depth_of(tree->right)) : 0;
}

static void test_stays_shallow_when_filled_in_order(void **state) {
    (void)state;
    RegionTree *tree = NULL;
    for (size_t i = 0; i < BYTES; i++)
        cudac2c_tree_insert(&tree, (Cudac2cRegion){memory + i, 1});
    assert_in_range(depth_of(tree), 11, 50);
    while (tree)
        cudac2c_tree_remove(&tree, &tree->region);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_agrees_with_a_map),
                                       cmocka_unit_test(test_stays_shallow_when_filled_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
