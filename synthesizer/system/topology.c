/* Gives each master its memory port and its path there. The links are whatever the paths use. */
#include "ir/basics.h"
#include "synthesizer/shell/shell.h"
#include "synthesizer/system/system.h"

#include <math.h>

enum { TREE_ARITY = 4, DISPATCHER_BITS = 6 };

typedef struct {
    Arena *arena;
    System *system;
    unsigned clusters;
} Planner;

const Bundle *bundle_of(const System *system, const Master *master) {
    return &system->kernels.at[master->kernel].design->bundles.at[master->bundle];
}

static const Station *station(const Planner *p, Station wanted) {
    FOR_EACH(Station, known, p->system->stations)
        if (same_text(known->name, wanted.name))
            return known;
    Station *added = NEW(p->arena, Station);
    *added = wanted;
    PUSH(p->arena, p->system->stations, added);
    return added;
}

/* Extends the path, and gives where it now ends. */
static const Station *go(const Planner *p, Master *master, const Station *from, Station next) {
    const Station *to = station(p, next);
    Link *link = NULL;
    FOR_EACH(Link, known, p->system->links)
        link = known->from == from && known->to == to ? known : link;
    if (!link) {
        link = NEW(p->arena, Link);
        *link = (Link){from, to, arena_printf(p->arena, "%s_to_%s", from->name, to->name)};
        PUSH(p->arena, p->system->links, link);
    }
    link->reads |= bundle_of(p->system, master)->read.is_used;
    link->writes |= bundle_of(p->system, master)->write.is_used;
    PUSH(p->arena, master->path, link);
    return to;
}

static const Station *cluster_at(const Planner *p, const Master *master, double x, double y) {
    return station(p, (Station){STATION_CLUSTER, arena_printf(p->arena, "cluster%u", master->core),
                                x, y, master->core});
}

static Station memory_at(const Planner *p, const Master *master, double x, double y) {
    return (Station){STATION_MEMORY, arena_printf(p->arena, "memory%u", master->port), x, y,
                     master->port};
}

/* Each port is the root of a tree of its own. */
static void route_in_tree(const Planner *p, Master *master) {
    const Station *at = cluster_at(p, master, 0, master->core);
    double share = (master->port + 0.5) / p->system->ports, y = master->port;
    unsigned level = 1;
    for (unsigned span = TREE_ARITY; span / TREE_ARITY < p->clusters; span *= TREE_ARITY, level++) {
        unsigned group = master->core / span, first = group * span;
        y = first - 0.5 + share * fmax(fmin(span, p->clusters - first), p->system->ports);
        const char *name = arena_printf(p->arena, "bus%u_%u_%u", master->port, level, group);
        at = go(p, master, at, (Station){STATION_ROUTER, name, 2.0 * level, y});
    }
    go(p, master, at, memory_at(p, master, 2.0 * level, y));
}

static Station router_at(const Planner *p, unsigned x, unsigned y) {
    return (Station){STATION_ROUTER, arena_printf(p->arena, "router%u_%u", x, y), 2.0 * x, 2.0 * y};
}

/* Along the row and then the column, which no set of paths can deadlock. Ports are spread over the
 * left and the right edge. */
static void route_in_mesh(const Planner *p, Master *master) {
    unsigned width = (unsigned)ceil(sqrt(p->clusters)), height = (p->clusters + width - 1) / width;
    unsigned side = master->port % 2, on_side = (p->system->ports + 1 - side) / 2;
    unsigned x = master->core % width, y = master->core / width, last_x = side * (width - 1);
    double share = (master->port - side + 1) / (2.0 * on_side);
    unsigned last_y = (unsigned)(share * height);
    const Station *at =
        go(p, master, cluster_at(p, master, 2.0 * x + 0.9, 2.0 * y + 1), router_at(p, x, y));
    while (x != last_x)
        at = go(p, master, at, router_at(p, x = x < last_x ? x + 1 : x - 1, y));
    while (y != last_y)
        at = go(p, master, at, router_at(p, x, y = y < last_y ? y + 1 : y - 1));
    go(p, master, at,
       memory_at(p, master, side ? 2.0 * width + 1 : -2,
                 on_side > height ? share * on_side - 0.5 : 2.0 * y));
}

static bool is_shared(const System *system, const SystemKernel *kernel, const Bundle *bundle) {
    return system->cache_bytes && kernel->cores > 1 && bundle->read.is_used &&
           !bundle->write.is_used;
}

/* Cores read one array through one port, so that they share its cache; or, if ports would then be
 * idle, through as few as keep them all busy. */
static void add_masters(const Planner *p, size_t number) {
    System *system = p->system;
    const SystemKernel *kernel = &system->kernels.at[number];
    unsigned bundles = (unsigned)kernel->design->bundles.count, shared = 0;
    FOR_ITEMS(const Bundle, bundle, kernel->design->bundles)
        shared += is_shared(system, kernel, bundle);
    unsigned groups = shared && system->ports > shared ? system->ports / shared : 1;
    for (unsigned core = 0; core < kernel->cores; core++) {
        for (unsigned i = 0, rank = 0; i < bundles; i++) {
            Master master = {number, i, core};
            master.shares = is_shared(system, kernel, bundle_of(system, &master));
            master.port =
                (master.shares ? rank++ + shared * (core % groups) : core + i) % system->ports;
            (system->interconnect == INTERCONNECT_MESH ? route_in_mesh : route_in_tree)(p, &master);
            PUSH(p->arena, system->masters, master);
        }
    }
}

static size_t add_probe(const Planner *p, const char *name) {
    PUSH(p->arena, p->system->outside.probes, ((Probe){PROBE_BUSY, name}));
    return p->system->outside.probes.count - 1;
}

/* The probes are of each core in turn, and then of the links. */
static void describe_outside(const Planner *p) {
    System *system = p->system;
    Design *outside = &system->outside;
    *outside = (Design){system->name, system->name, system->name, system->clock_ns,
                        .address_bits = system->window_bits};
    while (UINT64_C(1) << (outside->address_bits - system->window_bits) <= system->kernels.count)
        outside->address_bits++;
    for (unsigned port = 0; port < system->ports; port++)
        PUSH(p->arena, outside->bundles,
             ((Bundle){arena_printf(p->arena, "memory%u", port), system->bits}));
    FOR_ITEMS(const Master, master, system->masters) {
        outside->bundles.at[master->port].read.is_used |= bundle_of(system, master)->read.is_used;
        outside->bundles.at[master->port].write.is_used |= bundle_of(system, master)->write.is_used;
    }
    FOR_ITEMS(const SystemKernel, kernel, system->kernels) {
        outside->operations += kernel->design->operations;
        outside->memory_bits += kernel->cores * kernel->design->memory_bits;
        for (unsigned core = 0; core < kernel->cores; core++)
            add_probe(p, arena_printf(p->arena, "%s, core %u", kernel->design->function, core));
    }
    FOR_EACH(Link, link, system->links) {
        link->read_probe = link->reads ? add_probe(p, link->name) : 0;
        link->write_probe = link->writes ? add_probe(p, link->name) : 0;
    }
}

static unsigned at_least(unsigned value, unsigned least) {
    return value > least ? value : least;
}

/* A link is as wide as the memory only if several cores may fill it together. */
void connect_system(Arena *arena, System *system) {
    Planner p = {arena, system};
    *system = (System){system->name,     system->kernels,        system->interconnect,
                       system->ports,    system->memory_bits,    system->cache_bytes,
                       system->clock_ns, bus_bits(&(Bundle){0}), DISPATCHER_BITS};
    FOR_ITEMS(const SystemKernel, kernel, system->kernels) {
        p.clusters = at_least(p.clusters, kernel->cores);
        system->window_bits = at_least(system->window_bits, control_address_bits(kernel->design));
        FOR_ITEMS(const Bundle, bundle, kernel->design->bundles)
            system->bits = at_least(system->bits, bus_bits(bundle));
    }
    system->bits = at_least(system->bits, p.clusters > 1 ? system->memory_bits : 0);
    for (size_t i = 0; i < system->kernels.count; i++)
        add_masters(&p, i);
    describe_outside(&p);
}

unsigned cache_beats(const System *system, unsigned port) {
    FOR_ITEMS(const Master, master, system->masters)
        if (master->shares && master->port == port)
            return system->cache_bytes / (system->bits / 8);
    return 0;
}
