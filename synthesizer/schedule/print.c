/* The schedule as text: each circuit's regions, and what each of their stages does. */
#include "ir/basics.h"
#include "synthesizer/estimate/area.h"
#include "synthesizer/optimize/optimize.h"
#include "synthesizer/schedule/schedule.h"

const char *operation_name(const Node *node) {
    static const char *const NAMES[] = {
        [NODE_PHI] = "phi",     [NODE_NOT] = "not",   [NODE_AND] = "and",     [NODE_OR] = "or",
        [NODE_XOR] = "xor",     [NODE_ADD] = "add",   [NODE_SUB] = "sub",     [NODE_MUL] = "mul",
        [NODE_SHL] = "shl",     [NODE_SHR] = "shr",   [NODE_SAR] = "sar",     [NODE_EQ] = "eq",
        [NODE_ULT] = "lt",      [NODE_SLT] = "lt",    [NODE_SELECT] = "mux",  [NODE_LOAD] = "load",
        [NODE_STORE] = "store", [NODE_CALL] = "call", [NODE_SPAWN] = "start", [NODE_JOIN] = "join",
        [NODE_FAULT] = "check"};
    if (node->kind == NODE_OPERATOR)
        return node->callee->function->name;
    if (node->kind == NODE_TRANSFER)
        return node->bus ? node->resource->name : node->width ? "pop" : "push";
    return NAMES[node->kind];
}

static void print_operation(FILE *out, const Node *node) {
    fprintf(out, " %s", operation_name(node));
    if (node->kind == NODE_CALL || node->kind == NODE_SPAWN)
        fprintf(out, "(%s)", node->callee->function->name);
    else if (node->object)
        fprintf(out, "(%s)", node->object->name);
    else if (node->name && !node->bus)
        fprintf(out, "(%s)", node->name);
    if (node->bus && node->operands.count > 2 && !is_value(operand(node, 2), 1))
        fputs("(burst)", out);
}

static void print_heading(FILE *out, const Region *region) {
    Loop *loop = region->loop && region->loop->header == region ? region->loop : NULL;
    fprintf(out, "  region %u", region->number);
    for (const Loop *level = loop; level; level = level->inner)
        fprintf(out, "%s%s", level == loop ? ", loop " : "/", level->name);
    Location at = loop ? innermost(loop)->at : region->at;
    fprintf(out, ", %s:%u: %u stage%s", base_name(at.file ? at.file : "?"), at.line, region->stages,
            region->stages == 1 ? "" : "s");
    if (loop && can_pipeline(loop))
        fprintf(out, ", interval %u", region->interval);
    else if (loop && region->cause)
        fputs(", not pipelined", out);
    if (region->cause)
        fprintf(out, " (%s)", region->cause);
    fputc('\n', out);
}

static void print_region(FILE *out, Arena *arena, const Region *region) {
    print_heading(out, region);
    NodeVector *stages = NEW_ARRAY(arena, NodeVector, region->stages);
    FOR_EACH(Node, node, region->operations)
        if (node->kind != NODE_NOT)
            PUSH(arena, stages[node->stage], node);
    for (unsigned stage = 0; stage < region->stages; stage++) {
        if (!stages[stage].count)
            continue;
        fprintf(out, "    %3u:", stage);
        FOR_EACH(Node, node, stages[stage])
            print_operation(out, node);
        fputc('\n', out);
    }
}

static void print_operator(FILE *out, const Circuit *unit) {
    size_t instances = instances_of(unit);
    Area area = circuit_area(unit);
    if (instances)
        fprintf(out, "operator %s: latency %u, %zu of about %.0f LUTs and %.0f DSP blocks\n",
                unit->function->name, unit->regions.at[0]->stages - 1, instances, area.luts,
                area.dsps);
}

void print_schedule(FILE *out, const Design *design) {
    FOR_EACH(Circuit, c, design->hardware->circuits) {
        const char *name = c->function->name;
        if (c->is_operator) {
            print_operator(out, c);
            continue;
        }
        fprintf(out, "%s %s\n", c->dataflow ? "process" : "function", name);
        FOR_EACH(Region, region, c->regions)
            print_region(out, c->arena, region);
    }
    Area area = whole_area(design);
    fprintf(out, "area: about %.0f LUTs, %.0f flip-flops, %.0f DSP blocks and %.0f BRAM18\n",
            area.luts, area.flip_flops, area.dsps, area.brams);
}
