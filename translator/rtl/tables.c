/* Describes designs to the simulator, as the tables of cudac2c/rtl.h. */
#include "translator/rtl/model.h"

#include "ir/basics.h"
#include "synthesizer/shell/shell.h"
#include "translator/emit/emitter.h"

#include <inttypes.h>
#include <string.h>

/* A row of zeros ends each array, since C has no empty one. */
static void end_array(Text *out) {
    text_directive(out, "        {0}},");
}

static void print_arguments(Text *out, const Design *design) {
    text_directive(out, "    %zu, (const Cudac2cRegister[]){", design->arguments.count);
    for (size_t i = 0; i < design->arguments.count; i++) {
        const Argument *argument = &design->arguments.at[i];
        text_directive(out, "        {%s, %" PRIu64 ", %" PRIu64 ", %" PRIu64 "},",
                       quoted_text(out->arena, argument->name), argument_register(design, i),
                       argument->bytes, argument->bundle >= 0 ? argument->alignment : 0);
    }
    end_array(out);
    text_directive(out, "    {\"return\", %d, %" PRIu64 "},", REGISTER_RESULT,
                   design->result_bytes);
}

static void print_masters(Text *out, const Design *design) {
    text_directive(out, "    %zu, (const Cudac2cMaster[]){", design->bundles.count);
    FOR_ITEMS(const Bundle, bundle, design->bundles)
        text_directive(out, "        {%s, %u, %u},", quoted_text(out->arena, bundle->name),
                       bus_bits(bundle) / 8, bundle->cache_lines ? bundle->cache_line_bytes : 0);
    end_array(out);
}

static void print_probes(Text *out, const Design *design) {
    static const char *const KINDS[] = {
        [PROBE_BUSY] = "BUSY", [PROBE_WAIT] = "WAIT", [PROBE_FAULT] = "FAULT"};
    text_directive(out, "    %zu, (const Cudac2cProbe[]){", design->probes.count);
    FOR_ITEMS(const Probe, probe, design->probes) {
        const char *where = probe->at.file ? arena_printf(out->arena, "%s:%u",
                                                          base_name(probe->at.file), probe->at.line)
                                           : base_name(design->source);
        text_directive(out, "        {CUDAC2C_PROBE_%s, %s, %s, %s},", KINDS[probe->kind],
                       quoted_text(out->arena, probe->task), quoted_text(out->arena, probe->reason),
                       quoted_text(out->arena, where));
    }
    end_array(out);
}

const char *model_tables(const Build *build, ModelVector models) {
    const Cudac2cRtlSettings *settings = &build->rtl;
    Text out = {build->arena};
    text_directive(&out, "#include <cudac2c/rtl.h>");
    for (const Model *model = models.at; model < models.at + models.count; model++) {
        text_directive(&out, "extern const Cudac2cModel %s;", model->symbol);
        text_directive(&out, "static Cudac2cDesign %s = {%s, &%s,", model->table,
                       quoted_text(out.arena, model->name), model->symbol);
        text_directive(&out, "    {%" PRIu64 ", %" PRIu64 ", %" PRIu64 "u, %s},",
                       settings->memory_width, settings->memory_latency, settings->stall_seed,
                       quoted_text(out.arena, settings->waveform));
        print_arguments(&out, model->design);
        print_masters(&out, model->design);
        print_probes(&out, model->design);
        text_directive(&out, "    .has_own_channels = %d};", model->has_own_channels);
    }
    return text_string(&out);
}
