/* A treap: a search tree by address, and a heap by a hash of the address, which balances it. */
#include "runtime/api/region_tree.h"

#include "runtime/api/call.h"

#include <stdlib.h>

struct RegionTree {
    RegionTree *left, *right;
    uint64_t priority;
    Cudac2cRegion region;
    /* Of the whole subtree. */
    uintptr_t start, end;
    size_t largest_size, largest_gap;
};

static uintptr_t end_of(const Cudac2cRegion *region) {
    return (uintptr_t)region->base + region->size;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void include(RegionTree *node, const RegionTree *child, size_t gap) {
    node->largest_size = larger(node->largest_size, child->largest_size);
    node->largest_gap = larger(node->largest_gap, larger(child->largest_gap, gap));
}

static RegionTree *summarize(RegionTree *node) {
    uintptr_t base = (uintptr_t)node->region.base, end = end_of(&node->region);
    node->start = node->left ? node->left->start : base;
    node->end = node->right ? node->right->end : end;
    node->largest_size = node->region.size;
    node->largest_gap = 0;
    if (node->left)
        include(node, node->left, base - node->left->end);
    if (node->right)
        include(node, node->right, node->right->start - end);
    return node;
}

/* All of `low` lies below `high`. */
static RegionTree *join(RegionTree *low, RegionTree *high) {
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low->right = join(low->right, high);
        return summarize(low);
    }
    high->left = join(low, high->left);
    return summarize(high);
}

/* The regions that begin below `address` go to `low`, and the rest to `high`. */
static void split(RegionTree *tree, uintptr_t address, RegionTree **low, RegionTree **high) {
    if (!tree) {
        *low = *high = NULL;
    } else if ((uintptr_t)tree->region.base < address) {
        split(tree->right, address, &tree->right, high);
        *low = summarize(tree);
    } else {
        split(tree->left, address, low, &tree->left);
        *high = summarize(tree);
    }
}

static uint64_t hash_of(uint64_t bits) {
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15u;
    return bits;
}

void cudac2c_tree_insert(RegionTree **tree, Cudac2cRegion region) {
    RegionTree *node = cudac2c_new(sizeof *node), *low, *high;
    *node = (RegionTree){.priority = hash_of((uintptr_t)region.base), .region = region};
    split(*tree, (uintptr_t)region.base, &low, &high);
    *tree = join(join(low, summarize(node)), high);
}

void cudac2c_tree_remove(RegionTree **tree, const Cudac2cRegion *region) {
    RegionTree *node = *tree;
    if (&node->region == region) {
        *tree = join(node->left, node->right);
        free(node);
        return;
    }
    bool is_left = (uintptr_t)region->base < (uintptr_t)node->region.base;
    cudac2c_tree_remove(is_left ? &node->left : &node->right, region);
    summarize(node);
}

Cudac2cRegion *cudac2c_tree_search(RegionTree *tree, uintptr_t address) {
    Cudac2cRegion *found = NULL;
    while (tree) {
        bool ends_after = end_of(&tree->region) > address;
        found = ends_after ? &tree->region : found;
        tree = ends_after ? tree->left : tree->right;
    }
    return found;
}

uintptr_t cudac2c_tree_find_gap(const RegionTree *tree, uintptr_t start, size_t bytes) {
    if (!tree || tree->end <= start || start + bytes <= tree->start)
        return start;
    if (tree->largest_gap < bytes)
        return tree->end;
    start = cudac2c_tree_find_gap(tree->left, start, bytes);
    if (start + bytes <= (uintptr_t)tree->region.base)
        return start;
    return cudac2c_tree_find_gap(tree->right, larger(start, end_of(&tree->region)), bytes);
}

size_t cudac2c_tree_largest_size(const RegionTree *tree) {
    return tree ? tree->largest_size : 0;
}
