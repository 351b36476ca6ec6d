/* The page of results: the kernels' shares, a picture of the system, and each link's traffic. */
#include "translator/report/markup.h"
#include "translator/system/plan.h"

#include <math.h>
#include <stdlib.h>

enum { PIXELS = 52, MARGIN = 48 }; /* for a unit of a station's place, and round the picture */

typedef struct {
    Page page;
    const Plan *plan;
    double *launches, *cycles; /* by kernel */
    double *probes, all_cycles;
} Results;

static double next_number(const char **text) {
    return strtod(*text, (char **)text);
}

static void read_totals(Results *r, const char *totals) {
    size_t kernels = r->plan->in_hardware.count, probes = r->plan->system.outside.probes.count;
    r->launches = NEW_ARRAY(r->page.arena, double, kernels);
    r->cycles = NEW_ARRAY(r->page.arena, double, kernels);
    r->probes = NEW_ARRAY(r->page.arena, double, probes);
    for (size_t i = 0; i < kernels; i++) {
        r->launches[i] = next_number(&totals);
        r->all_cycles += r->cycles[i] = next_number(&totals);
    }
    for (size_t i = 0; i < probes; i++)
        r->probes[i] = next_number(&totals);
}

static const char *counted(const Results *r, double number) {
    return with_commas(r->page.arena, number);
}

static const char *share(const Results *r, double part, double whole) {
    return rounded(r->page, percent(part, whole));
}

static void print_summary(const Results *r) {
    const Plan *plan = r->plan;
    const System *system = &plan->system;
    Area area = system_area(plan);
    Resources capacity = plan->device->capacity;
    PRINT_MARKUP(r->page, "system",
                 arena_printf(r->page.arena, "A %s with %u memory port%s of %u bits, for the %s.",
                              system->interconnect == INTERCONNECT_MESH ? "mesh" : "tree",
                              system->ports, system->ports == 1 ? "" : "s", system->bits,
                              plan->device->name));
    PRINT_MARKUP(r->page, "figure", counted(r, r->all_cycles), "cycles");
    const double amounts[RESOURCE_KINDS] = {area.luts, area.flip_flops, area.dsps, area.brams};
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
        PRINT_MARKUP(r->page, "resource", counted(r, amounts[kind]), resource_name(kind),
                     share(r, amounts[kind], (double)capacity.of[kind]));
    PRINT_MARKUP(r->page, "end");
}

static void print_shares(const Results *r) {
    const Plan *plan = r->plan;
    Area whole = system_area(plan), fabric = interconnect_area(&plan->system);
    PRINT_MARKUP(r->page, "shares");
    for (size_t i = 0; i < plan->in_hardware.count; i++) {
        const PlannedKernel *kernel = plan->in_hardware.at[i];
        Area area = kernel_area(kernel);
        PRINT_MARKUP(
            r->page, "share", kernel->name, counted(r, kernel->cores), counted(r, r->launches[i]),
            counted(r, r->cycles[i]), share(r, r->cycles[i], r->all_cycles), counted(r, area.luts),
            counted(r, area.dsps), counted(r, area.brams), share(r, area.luts, whole.luts));
    }
    PRINT_MARKUP(r->page, "fabric_share", counted(r, fabric.luts), counted(r, fabric.brams),
                 share(r, fabric.luts, whole.luts));
    PRINT_MARKUP(r->page, "table_end");
    PRINT_MARKUP(r->page, "end");
    FOR_EACH(const PlannedKernel, kernel, plan->kernels)
        if (kernel->absence)
            PRINT_MARKUP(r->page, "absent", kernel->name, kernel->absence);
}

static double beats_of(const Results *r, const Link *link, bool writes) {
    if (writes ? !link->writes : !link->reads)
        return 0;
    return r->probes[writes ? link->write_probe : link->read_probe];
}

/* The cycles in which any core of the cluster works. The cores' probes come first. */
static double busy_cycles(const Results *r, unsigned cluster) {
    double cycles = 0;
    size_t first = 0;
    FOR_EACH(const PlannedKernel, kernel, r->plan->in_hardware) {
        cycles += cluster < kernel->cores ? r->probes[first + cluster] : 0;
        first += kernel->cores;
    }
    return cycles;
}

static const char *pixels(const Results *r, double place) {
    return rounded(r->page, place * PIXELS);
}

static void print_station(const Results *r, const Station *station) {
    const char *x = pixels(r, station->x), *y = pixels(r, station->y);
    if (station->kind == STATION_ROUTER) {
        PRINT_MARKUP(r->page, "router", x, y, station->name);
        return;
    }
    bool is_memory = station->kind == STATION_MEMORY;
    const char *detail =
        !is_memory                                       ? arena_printf(r->page.arena, "%s%% busy",
                                                                        share(r, busy_cycles(r, station->number), r->all_cycles))
        : cache_beats(&r->plan->system, station->number) ? "with cache"
                                                         : "port";
    PRINT_MARKUP(r->page, "station", is_memory ? "transfer" : "compute", x, y, station->name,
                 station->name, detail);
}

static void print_picture(const Results *r) {
    const System *system = &r->plan->system;
    double low[2] = {0}, high[2] = {0};
    FOR_EACH(const Station, station, system->stations) {
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fmin(low[axis], PIXELS * (axis ? station->y : station->x));
            high[axis] = fmax(high[axis], PIXELS * (axis ? station->y : station->x));
        }
    }
    PRINT_MARKUP(r->page, "network", rounded(r->page, low[0] - MARGIN),
                 rounded(r->page, low[1] - MARGIN), rounded(r->page, high[0] - low[0] + 2 * MARGIN),
                 rounded(r->page, high[1] - low[1] + 2 * MARGIN));
    FOR_EACH(const Link, link, system->links) {
        double busy =
            percent(fmax(beats_of(r, link, false), beats_of(r, link, true)), r->all_cycles);
        PRINT_MARKUP(r->page, "wire", pixels(r, link->from->x), pixels(r, link->from->y),
                     pixels(r, link->to->x), pixels(r, link->to->y),
                     arena_printf(r->page.arena, "%.1f", 1 + busy / 10),
                     arena_printf(r->page.arena, "%s to %s: %.0f%%", link->from->name,
                                  link->to->name, busy));
    }
    FOR_EACH(const Station, station, system->stations)
        print_station(r, station);
    PRINT_MARKUP(r->page, "picture_end");
}

static void print_traffic(const Results *r) {
    double bytes = r->plan->system.bits / 8.0;
    PRINT_MARKUP(r->page, "links");
    FOR_EACH(const Link, link, r->plan->system.links) {
        double reads = beats_of(r, link, false), writes = beats_of(r, link, true);
        PRINT_MARKUP(r->page, "traffic", link->from->name, link->to->name,
                     counted(r, reads * bytes), counted(r, writes * bytes),
                     share(r, reads, r->all_cycles), share(r, writes, r->all_cycles));
    }
    PRINT_MARKUP(r->page, "table_end");
}

const char *system_page(const Plan *plan, const char *title, const char *totals) {
    char *text;
    size_t size;
    Results r = {{open_memstream(&text, &size), plan->build->arena}, plan};
    read_totals(&r, totals);
    PRINT_MARKUP(r.page, "head", title, "One run of the program, on its simulated system.",
                 EMBEDDED_STYLE);
    print_summary(&r);
    print_shares(&r);
    print_picture(&r);
    print_traffic(&r);
    PRINT_MARKUP(r.page, "foot");
    fclose(r.page.out);
    const char *page = arena_strdup(r.page.arena, text);
    free(text);
    return page;
}
