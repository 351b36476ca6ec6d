#include "translator/estimate/model.h"

Estimate *estimate_kernel(Module *module, const Kernel *kernel, const Scenario *scenario) {
    Arena *arena = module->arena;
    Model model = {module, scenario, NEW(arena, Estimate), {arena}, {arena}, {arena}, {arena}};
    model.estimate->kernel = kernel;
    survey_design(&model);
    find_transfers(&model);
    count_cycles(&model);
    total_resources(&model);
    return model.estimate;
}

Resource scarcest_resource(Resources needed, const Device *device) {
    Resource scarcest = RESOURCE_KINDS;
    double worst = 1;
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        double share = (double)needed.of[kind] / (double)device->capacity.of[kind];
        if (share > worst) {
            worst = share;
            scarcest = kind;
        }
    }
    return scarcest;
}
