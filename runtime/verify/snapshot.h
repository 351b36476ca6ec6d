/* An object's bytes from before the launch.
 *
 * A small object is copied whole. Programs make thousands of launches that each touch a sliver of a
 * large one, so that is copied a frame (a page of the operating system) at a time, as the reference
 * writes it. Its other frames are write-protected while the target runs, so that a write which the
 * reference did not make is still seen. */
#ifndef RUNTIME_VERIFY_SNAPSHOT_H
#define RUNTIME_VERIFY_SNAPSHOT_H

#include "runtime/verify/memory.h"

/* `is_protectable`: only kernels can reach the object during the launch. */
void cudac2c_begin_snapshot(Watch *watch, bool is_protectable);
/* Called before the first write to `page`. */
void cudac2c_snapshot_page(const Page *page);

/* These go around the target's run. */
void cudac2c_guard_snapshots(void);
void cudac2c_unguard_snapshots(void);
/* Marks as dirty the pages that only the target has changed. */
void cudac2c_find_stray_writes(void);

#endif
