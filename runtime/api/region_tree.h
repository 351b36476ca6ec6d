/* Regions in address order. Each operation takes logarithmic time, and no region ever moves. */
#ifndef RUNTIME_API_REGION_TREE_H
#define RUNTIME_API_REGION_TREE_H

#include "runtime/api/device.h"

/* NULL is the empty tree. */
typedef struct RegionTree RegionTree;

/* `region` is not empty, and overlaps no other. */
void cudac2c_tree_insert(RegionTree **tree, Cudac2cRegion region);
/* `region` is in the tree. */
void cudac2c_tree_remove(RegionTree **tree, const Cudac2cRegion *region);
/* The first region that ends after `address`, or NULL. */
Cudac2cRegion *cudac2c_tree_search(RegionTree *tree, uintptr_t address);
/* The lowest address from `start` on at which `bytes` overlap no region. */
uintptr_t cudac2c_tree_find_gap(const RegionTree *tree, uintptr_t start, size_t bytes);
size_t cudac2c_tree_largest_size(const RegionTree *tree);

#endif
