/* The report for programs. Raise the version when a field goes or changes its meaning. */
#include "translator/report/report.h"

#include <string.h>

enum { JSON_VERSION = 1 };

typedef struct {
    FILE *out;
    int depth;
    bool is_first; /* in its object or array */
} Json;

/* The length of the well-formed UTF-8 character at `text`; 0 if there is none. */
static size_t character_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return 1;
    size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    unsigned low = text[0] == 0xE0 ? 0xA0 : text[0] == 0xF0 ? 0x90 : 0x80;
    unsigned high = text[0] == 0xED ? 0x9F : text[0] == 0xF4 ? 0x8F : 0xBF;
    if (text[0] < 0xC2 || text[0] > 0xF4 || text[1] < low || text[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static void print_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        size_t length = character_length(c);
        if (length == 0 || *c < ' ' || *c == '"' || *c == '\\')
            fprintf(out, "\\u%04x", length ? *c : 0xFFFD);
        else
            fwrite(c, 1, length, out);
        c += length ? length : 1;
    }
    fputc('"', out);
}

/* `key` is NULL in an array. */
static void start_item(Json *json, const char *key) {
    if (json->depth > 0)
        fprintf(json->out, "%s\n%*s", json->is_first ? "" : ",", 2 * json->depth, "");
    if (key)
        fprintf(json->out, "\"%s\": ", key);
    json->is_first = false;
}

static void open_group(Json *json, const char *key, char bracket) {
    start_item(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->is_first = true;
}

static void close_group(Json *json, char bracket) {
    json->depth--;
    if (!json->is_first)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fputc(bracket, json->out);
    json->is_first = false;
}

static void add_text(Json *json, const char *key, const char *text) {
    start_item(json, key);
    print_string(json->out, text ? text : "");
}

static void add_number(Json *json, const char *key, double number) {
    start_item(json, key);
    fprintf(json->out, "%.0f", number);
}

static void add_flag(Json *json, const char *key, bool flag) {
    start_item(json, key);
    fputs(flag ? "true" : "false", json->out);
}

static void add_place(Json *json, Location at) {
    add_text(json, "file", at.file);
    add_number(json, "line", at.line);
}

static void add_resources(Json *json, const char *key, Resources resources) {
    open_group(json, key, '{');
    for (Resource kind = 0; kind < RESOURCE_KINDS; kind++)
        add_number(json, resource_name(kind), (double)resources.of[kind]);
    close_group(json, '}');
}

static void add_uses(Json *json, const Stage *stage, bool writes) {
    open_group(json, writes ? "writes" : "reads", '[');
    for (size_t i = 0; i < stage->uses.count; i++)
        if (writes ? stage->uses.at[i].writes : stage->uses.at[i].reads)
            add_text(json, NULL, stage->uses.at[i].store->var->name);
    close_group(json, ']');
}

static void add_task(Json *json, const Stage *stage) {
    open_group(json, NULL, '{');
    add_text(json, "name", stage->function->name);
    add_text(json, "kind", stage_kind(stage));
    add_place(json, stage->function->at);
    add_flag(json, "overlaps", stage->overlaps);
    add_number(json, "calls", stage->calls);
    add_number(json, "estimated_cycles", stage->cycles);
    add_resources(json, "estimated_resources", stage->resources);
    add_uses(json, stage, false);
    add_uses(json, stage, true);
    close_group(json, '}');
}

static void add_transfer(Json *json, const Transfer *transfer) {
    open_group(json, NULL, '{');
    add_text(json, "pointer", transfer->store->var->name);
    add_text(json, "task", transfer->stage->function->name);
    add_place(json, transfer->at);
    add_flag(json, "writes", transfer->writes);
    add_flag(json, "is_burst", !transfer->obstacle);
    add_number(json, "estimated_bytes", transfer->bytes);
    close_group(json, '}');
}

static void add_array(Json *json, Arena *arena, const Store *store) {
    open_group(json, NULL, '{');
    add_text(json, "name", store->var->name);
    add_text(json, "shape", array_shape(arena, store));
    add_number(json, "banks", store->banks);
    add_number(json, "buffers", store->buffers);
    add_number(json, "bytes", (double)(store->var->type->size * store->buffers));
    add_resources(json, "estimated_resources", store->resources);
    close_group(json, '}');
}

static void add_remark(Json *json, const Remark *remark) {
    open_group(json, NULL, '{');
    add_place(json, remark->at);
    add_text(json, "fact", remark->fact);
    add_text(json, "cause", remark->cause);
    add_text(json, "remedy", remark->remedy);
    close_group(json, '}');
}

static void add_lists(Json *json, Arena *arena, const KernelReport *kernel) {
    const Estimate *estimate = kernel->estimate;
    open_group(json, "guessed_loop_lines", '[');
    for (size_t i = 0; i < estimate->guessed_loops.count; i++)
        add_number(json, NULL, estimate->guessed_loops.at[i].line);
    close_group(json, ']');
    open_group(json, "tasks", '[');
    for (size_t i = 0; i < estimate->stages.count; i++)
        add_task(json, estimate->stages.at[i]);
    close_group(json, ']');
    open_group(json, "transfers", '[');
    for (size_t i = 0; i < estimate->transfers.count; i++)
        add_transfer(json, estimate->transfers.at[i]);
    close_group(json, ']');
    open_group(json, "arrays", '[');
    for (size_t i = 0; i < estimate->stores.count; i++)
        if (!estimate->stores.at[i]->is_off_chip)
            add_array(json, arena, estimate->stores.at[i]);
    close_group(json, ']');
    open_group(json, "missed", '[');
    for (size_t i = 0; i < kernel->missed.count; i++)
        add_remark(json, &kernel->missed.at[i]);
    close_group(json, ']');
}

static void add_kernel(Json *json, const Report *report, const KernelReport *kernel) {
    const Estimate *estimate = kernel->estimate;
    open_group(json, NULL, '{');
    add_text(json, "name", estimate->kernel->display_name);
    add_place(json, estimate->kernel->function->at);
    add_text(json, "launch", kernel->launch);
    add_number(json, "estimated_cycles", estimate->cycles);
    add_resources(json, "estimated_resources", estimate->resources);
    add_flag(json, "fits",
             scarcest_resource(estimate->resources, report->device) == RESOURCE_KINDS);
    add_number(json, "on_chip_bytes", (double)estimate->on_chip_bytes);
    add_text(json, "bottleneck", kernel->bottleneck);
    add_lists(json, report->arena, kernel);
    close_group(json, '}');
}

void print_report_json(FILE *out, const Report *report) {
    Json json = {out};
    open_group(&json, NULL, '{');
    add_text(&json, "format", "cudac2c-report");
    add_number(&json, "version", JSON_VERSION);
    add_text(&json, "source", report->source);
    add_text(&json, "tool", report->scenario->for_bambu ? "bambu" : "vitis");
    add_text(&json, "caveat", estimate_caveat(report->scenario));
    add_text(&json, "device", report->device->name);
    add_resources(&json, "capacity", report->device->capacity);
    open_group(&json, "kernels", '[');
    for (size_t i = 0; i < report->kernels.count; i++)
        add_kernel(&json, report, &report->kernels.at[i]);
    close_group(&json, ']');
    close_group(&json, '}');
    fputc('\n', out);
}
