/* An executable file. Nothing in it is trusted. */
#ifndef RUNTIME_SIM_PROGRAM_H
#define RUNTIME_SIM_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const unsigned char *at;
    size_t size;
} Bytes;

typedef struct {
    uint32_t address, size;
    Bytes contents; /* zeros follow, up to `size` */
    bool is_code;
} Segment;

enum { MAX_SEGMENTS = 16 };

typedef struct {
    Bytes file;
    Segment segments[MAX_SEGMENTS];
    size_t segment_count;
} Program;

/* Gives NULL, or why the file is refused. `program` points into `file`. */
const char *cudac2c_sim_parse(Program *program, Bytes file, bool is_extended);

/* Empty if there is no such section. */
Bytes cudac2c_sim_section(const Program *program, const char *name);
/* The string at `offset` of a table; "" if there is none. */
const char *cudac2c_sim_string(Bytes table, uint64_t offset);

uint32_t cudac2c_sim_address_of(const Program *program, const char *name);
/* The function that holds `address`, or NULL. */
const char *cudac2c_sim_function_at(const Program *program, uint32_t address);

typedef struct {
    const char *folder, *file; /* `folder` may be ""; `file` is NULL if the line is unknown */
    unsigned line;
} SourceLine;

/* Fills in the lines of `count` instructions from `first` on, from the DWARF line table. */
void cudac2c_sim_read_lines(const Program *program, uint32_t first, size_t count,
                            SourceLine *lines);

#endif
