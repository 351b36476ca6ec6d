/* The project's files, but for the testbench, the interface and the tools' scripts. */
#include "translator/emit/dialect.h"
#include "translator/synth/project.h"

#include <stdlib.h>

const Synthesizer *synthesizer_for(const SynthSettings *settings) {
    return settings->is_builtin           ? &BUILTIN_SYNTHESIZER
           : settings->tool == TOOL_BAMBU ? &BAMBU_SYNTHESIZER
                                          : &VITIS_SYNTHESIZER;
}

bool is_for_ecp5(const SynthSettings *settings) {
    return settings->device && settings->device->router_option;
}

const char *project_path(const Project *project, const char *name) {
    return arena_printf(project->arena, "%s/%s", project->settings->folder, name);
}

const char *top_file(const Project *project) {
    return arena_printf(project->arena, "%s.c", project->top);
}

const char *verilog_file(const Project *project) {
    return arena_printf(project->arena, "%s.v", project->top);
}

static void add_file(Project *project, const char *name, Contents contents) {
    PUSH(project->arena, project->files, ((OutputFile){project_path(project, name), contents}));
}

void add_text_file(Project *project, const char *name, const char *text) {
    add_file(project, name, text_contents(text));
}

void add_draft(Project *project, Draft *draft, const char *name) {
    add_text_file(project, name, close_draft(project->arena, draft));
}

static void print_top_prototype(const Project *project, FILE *out) {
    fprintf(out, "%s %s(", project->returns_status ? "int" : "void", project->top);
    for (size_t i = 0; i < project->ports.count; i++)
        fprintf(out, "%s\n    %s", i ? "," : "", port_declaration(project, &project->ports.at[i]));
    fputs(")", out);
}

static void print_kernel_interfaces(const Project *project, FILE *out) {
    PortVector all = {0};
    for (size_t i = 0; i < project->ports.count; i++)
        if (project->ports.at[i].is_memory)
            PUSH(project->arena, all, &project->ports.at[i].hardware);
    FOR_ITEMS(const TopPort, port, project->ports)
        if (port->is_memory)
            fprintf(out, "%s\n",
                    vitis_master_pragma(project->arena, port->name, &port->hardware, all));
    for (size_t i = 0; i <= project->ports.count; i++)
        fprintf(out, "#pragma HLS interface mode=s_axilite port=%s bundle=control\n",
                i < project->ports.count ? project->ports.at[i].name : "return");
}

static void draft_wrapper(Project *project) {
    Draft draft;
    FILE *out = open_draft(&draft);
    fprintf(out, "/* The top of synthesis for %s. Written by cudac2c. */\n", project->entry);
    fprintf(out, "#include \"%s.c\"\n\n", project->entry);
    if (project->has_caches) {
        fputs("#ifdef __BAMBU__\n", out);
        print_cache_pragmas(project, out);
        fputs("#endif\n", out);
    }
    print_top_prototype(project, out);
    fputs(" {\n", out);
    if (project->returns_status) {
        fputs("    return ", out);
    } else {
        print_kernel_interfaces(project, out);
        fprintf(out, "    *%s = ", project->ports.at[project->ports.count - 1].name);
    }
    fprintf(out, "%s(", project->entry);
    for (size_t i = 0; i < project->entry_arguments.count; i++)
        fprintf(out, "%s\n        %s", i ? "," : "", project->entry_arguments.at[i]);
    fputs(");\n}\n", out);
    add_draft(project, &draft, top_file(project));

    out = open_draft(&draft);
    fprintf(out, "/* Written by cudac2c. */\n#include \"%s.h\"\n\n", project->entry);
    print_top_prototype(project, out);
    fputs(";\n", out);
    add_draft(project, &draft, arena_printf(project->arena, "%s.h", project->top));
}

void draft_project(Project *project) {
    Arena *arena = project->arena;
    add_text_file(project, arena_printf(arena, "%s.c", project->entry),
                  project->translation.source);
    add_text_file(project, arena_printf(arena, "%s.h", project->entry),
                  project->translation.header);
    add_file(project, RECORDING_NAME, project->recording->file);
    if (project->top != project->entry)
        draft_wrapper(project);
    draft_testbench(project);
    draft_interface(project);
    synthesizer_for(project->settings)->draft_scripts(project);
}
