/* Several kernels' cores as one design, which looks from outside like a single core: it has the
 * ports of shell/shell.h, with masters m_axi_memory0 and so on.
 *
 *   control ─► dispatcher ─► cores ─► adapters ─► links ─► memory ports, each with its cache
 *
 * Only one kernel runs at a time, so core N of each kernel is in cluster N. Each master of a core
 * uses one memory port, by one path, so its answers come in order. */
#ifndef SYNTHESIZER_SYSTEM_SYSTEM_H
#define SYNTHESIZER_SYSTEM_SYSTEM_H

#include "synthesizer/design.h"
#include "synthesizer/estimate/forecast.h"

enum { MAX_SYSTEM_CORES = 256, MAX_MEMORY_PORTS = 32 };

typedef enum { INTERCONNECT_TREE, INTERCONNECT_MESH } Interconnect;

typedef struct {
    const Design *design; /* only its ports and registers matter, which are as Vitis has them */
    unsigned cores;
    int part; /* the argument that tells a core which part of a launch to run; or -1 */
} SystemKernel;

/* A cluster, a router or a memory port, at its place in a picture. */
typedef struct {
    enum { STATION_CLUSTER, STATION_ROUTER, STATION_MEMORY } kind;
    const char *name; /* a Verilog identifier */
    double x, y;
    unsigned number; /* of a cluster or a port */
} Station;

/* Requests go from `from` to `to`, and their answers the other way. */
typedef struct {
    const Station *from, *to;
    const char *name;
    bool reads, writes;
    size_t read_probe, write_probe; /* which count its beats of data, if it does those */
} Link;

/* An AXI4 master of a core. Flits carry its number. */
typedef struct {
    size_t kernel, bundle;
    unsigned core, port;
    bool shares; /* its reads may come from the cache */
    VECTOR(Link *) path;
} Master;

typedef struct {
    const char *name;
    VECTOR(SystemKernel) kernels;
    Interconnect interconnect;
    unsigned ports, memory_bits;
    unsigned cache_bytes; /* for each port; 0 for no sharing */
    double clock_ns;

    /* connect_system sets these. */
    unsigned bits;        /* of a beat on a link, and at a memory port */
    unsigned window_bits; /* kernel K's registers begin at (K + 1) << window_bits */
    VECTOR(Station *) stations;
    VECTOR(Link *) links;
    VECTOR(Master) masters;
    Design outside;
} System;

/* topology.c */
void connect_system(Arena *arena, System *system);
const Bundle *bundle_of(const System *system, const Master *master);
/* In beats; 0 if no master shares that port. */
unsigned cache_beats(const System *system, unsigned port);
/* An estimate of all but the cores. */
Area interconnect_area(const System *system);

/* verilog.c. The module `name` alone: it needs each core's file, and `fixed_modules`. */
const char *system_verilog(Arena *arena, const System *system, uint64_t identity);

#endif
