/* Inline PTX as straight-line calls of the functions in cudac2c/device/ptx.h, which has one for
 * each instruction. Predication, vectors, the carry flag and special registers become calls too. */
#ifndef TRANSLATOR_PTX_H
#define TRANSLATOR_PTX_H

#include "ir/basics.h"

/* Below the prefix: the CUDA file that defines those functions. */
#define PTX_LIBRARY "lib/cudac2c/include/cudac2c/device/ptx.cu"

typedef enum { PTX_REGISTER, PTX_BITS, PTX_DECIMAL } PtxOperandKind;

/* A call takes as many of the low bits as its parameter has, and extends fewer with zeros. */
typedef struct {
    PtxOperandKind kind;
    uint64_t number; /* of the register, or the bits */
    double decimal;  /* for a parameter that is a float or a double */
} PtxOperand;

#define PTX_NO_RESULT SIZE_MAX

typedef struct {
    const char *instruction; /* as written */
    const char *function;    /* NULL to copy the one operand */
    VECTOR(PtxOperand) operands;
    size_t result; /* a register, or PTX_NO_RESULT */
} PtxStep;

/* The registers are the statement's operands, the carry flag, then all others. */
typedef struct {
    VECTOR(PtxStep) steps;
    size_t carry, register_count;
    bool reads_carry, writes_carry; /* the flag that earlier statements left; for later ones */
    const char *refused;            /* an instruction that cannot be read, or NULL */
} PtxProgram;

/* `sigil` comes before an operand's number: '%' in CUDA, and '$' in LLVM. Each operand has one of
 * the `constraints`. An input whose constraint is a number shares that output's register. */
PtxProgram read_ptx(Arena *arena, const char *text, char sigil, StringVector constraints);

#endif
