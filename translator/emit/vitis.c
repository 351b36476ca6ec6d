/* The pragmas of Vitis HLS, as AMD's user guide UG1399 spells them. */
#include "ir/basics.h"
#include "pragma/hls.h"
#include "translator/emit/dialect.h"

#include <inttypes.h>
#include <string.h>

static bool is_exported(const Var *parameter, bool exports_arrays) {
    return exports_arrays && parameter->type->kind == TYPE_ARRAY;
}

static void print_control_port(Text *out, const char *name) {
    text_directive(out, "#pragma HLS interface mode=s_axilite port=%s bundle=control", name);
}

/* Whether the user gave the option to a port of the bundle. It then holds for them all. */
static bool bundle_has_option(Arena *arena, const HardwareHints *port, PortVector all,
                              const char *key) {
    for (size_t i = 0; i < all.count; i++) {
        StringVector options = all.at[i]->port_options;
        if (same_text(bundle_name(arena, all.at[i]), bundle_name(arena, port)))
            for (size_t k = 0; k < options.count; k++)
                if (starts_with(options.at[k], key))
                    return true;
    }
    return false;
}

/* Enough requests are in flight to hide DRAM's latency. A port buffers all their beats, so a wide
 * one, whose requests are bursts anyway, has half as many. The default bursts of 16 beats stay. */
static const char *platform_options(Arena *arena, const HardwareHints *port, PortVector all) {
    enum { DRAM_LATENCY = 40, IN_FLIGHT = 64 };
    unsigned bits = port->cache.bits;
    for (size_t i = 0; i < all.count; i++)
        if (same_text(bundle_name(arena, all.at[i]), bundle_name(arena, port)) &&
            all.at[i]->port_bits > bits)
            bits = all.at[i]->port_bits;
    const struct {
        const char *key;
        unsigned value;
    } options[] = {{"max_widen_bitwidth=", bits},
                   {"latency=", DRAM_LATENCY + (port->cache.lines ? CACHE_LATENCY : 0)},
                   {"num_read_outstanding=", bits > 32 ? IN_FLIGHT / 2 : IN_FLIGHT},
                   {"num_write_outstanding=", IN_FLIGHT}};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].value && !bundle_has_option(arena, port, all, options[i].key))
            text = arena_printf(arena, "%s %s%u", text, options[i].key, options[i].value);
    return text;
}

/* The depth of a recorded launch takes the place of the user's. */
const char *vitis_master_pragma(Arena *arena, const char *name, const HardwareHints *port,
                                PortVector all) {
    const char *text =
        arena_printf(arena, "#pragma HLS interface mode=m_axi port=%s bundle=%s offset=slave", name,
                     bundle_name(arena, port));
    if (port->port_depth)
        text = arena_printf(arena, "%s depth=%" PRIu64, text, port->port_depth);
    for (size_t i = 0; i < port->port_options.count; i++)
        if (!port->port_depth || !starts_with(port->port_options.at[i], "depth="))
            text = arena_printf(arena, "%s %s", text, port->port_options.at[i]);
    text = arena_printf(arena, "%s%s", text, platform_options(arena, port, all));
    return port->cache.lines
               ? arena_printf(arena, "%s\n#pragma HLS cache port=%s lines=%u depth=%u", text, name,
                              port->cache.lines, port->cache.depth)
               : text;
}

static void print_interfaces(Text *out, const Function *top, StringVector names,
                             bool exports_arrays) {
    PortVector all = {0};
    for (size_t i = 0; i < names.count; i++)
        if (top->parameters.at[i]->type->element)
            PUSH(out->arena, all, &top->parameters.at[i]->hardware);
    for (size_t i = 0; i < names.count; i++) {
        const Var *parameter = top->parameters.at[i];
        if (is_exported(parameter, exports_arrays))
            text_directive(out, "#pragma HLS interface mode=ap_memory port=%s", names.at[i]);
        else if (parameter->type->element)
            text_directive(out, "%s",
                           vitis_master_pragma(out->arena, names.at[i], &parameter->hardware, all));
    }
    for (size_t i = 0; i < names.count; i++)
        if (!is_exported(top->parameters.at[i], exports_arrays))
            print_control_port(out, names.at[i]);
    print_control_port(out, "return");
}

static void print_function(Text *out, const Function *function, StringVector names,
                           bool exports_arrays) {
    if (function->role == ROLE_TOP)
        print_interfaces(out, function, names, exports_arrays);
    else if (function->inline_hint != INLINE_DEFAULT)
        text_directive(out, "#pragma HLS inline%s",
                       function->inline_hint == INLINE_NEVER ? " off" : "");
}

static void print_loop(Text *out, const Stmt *loop) {
    LoopHints hints = loop->loop.hints;
    if (hints.max_trips && hints.usual_trips)
        text_directive(out, "#pragma HLS loop_tripcount min=1 max=%" PRIu64 " avg=%u",
                       hints.max_trips, hints.usual_trips);
    else if (hints.max_trips && !has_constant_bounds(loop))
        text_directive(out, "#pragma HLS loop_tripcount min=1 max=%" PRIu64, hints.max_trips);
    if (hints.dataflow)
        text_directive(out, "#pragma HLS dataflow");
    if (hints.unroll == UNROLL_FULLY)
        text_directive(out, "#pragma HLS unroll");
    else if (hints.unroll == 1)
        text_directive(out, "#pragma HLS unroll off=true");
    else if (hints.unroll)
        text_directive(out, "#pragma HLS unroll factor=%u", hints.unroll);
    if (hints.pipeline && hints.unroll != UNROLL_FULLY)
        text_directive(out, "#pragma HLS pipeline II=%u", hints.interval ? hints.interval : 1);
    if (hints.no_flatten)
        text_directive(out, "#pragma HLS loop_flatten off");
}

static void print_independent(Text *out, const char *name, unsigned distance) {
    if (distance)
        text_directive(out, "#pragma HLS dependence variable=%s type=inter distance=%u true", name,
                       distance);
    else
        text_directive(out, "#pragma HLS dependence variable=%s type=inter false", name);
}

static void print_variable(Text *out, const Var *var, const char *name) {
    for (int i = 0; i < MAX_BANKED_DIMENSIONS; i++) {
        if (var->hardware.banks[i].kind == BANK_COMPLETE)
            text_directive(out, "#pragma HLS array_partition variable=%s type=complete dim=%d",
                           name, i + 1);
        else if (var->hardware.banks[i].kind != BANK_NONE)
            text_directive(out, "#pragma HLS array_partition variable=%s type=%s factor=%u dim=%d",
                           name, var->hardware.banks[i].kind == BANK_BLOCK ? "block" : "cyclic",
                           var->hardware.banks[i].factor, i + 1);
    }
    if (var->hardware.channel_depth)
        text_directive(out, "#pragma HLS stream variable=%s type=%s depth=%u", name,
                       var->type->kind == TYPE_ARRAY ? "pipo" : "fifo",
                       var->hardware.channel_depth);
}

/* The subject's value may go on after the variable's name, as in `s.field`. */
static void print_user_pragma(Text *out, const Stmt *stmt, const char *name) {
    HlsPragma pragma = parse_hls_pragma(out->arena, stmt->pragma);
    const char *text = arena_printf(out->arena, "HLS %s", pragma.kind);
    for (size_t i = 0; i < pragma.options.count; i++) {
        HlsOption option = pragma.options.at[i];
        if (name && option.value &&
            (same_text(option.key, "variable") || same_text(option.key, "port")))
            option.value =
                arena_printf(out->arena, "%s%s", name, option.value + strcspn(option.value, ".-["));
        text = option.value ? arena_printf(out->arena, "%s %s=%s", text, option.key, option.value)
                            : arena_printf(out->arena, "%s %s", text, option.key);
    }
    text_directive(out, "#pragma %s", name ? text : stmt->pragma);
}

const Dialect VITIS_DIALECT = {.function = print_function,
                               .loop = print_loop,
                               .independent = print_independent,
                               .variable = print_variable,
                               .user_pragma = print_user_pragma,
                               .if_software = "#ifndef __SYNTHESIS__"};
