/* Which conversions C supplies by itself. An expression is "bare" without its last one. */
#ifndef TRANSLATOR_EMIT_CONVERSIONS_H
#define TRANSLATOR_EMIT_CONVERSIONS_H

#include "translator/emit/emitter.h"

Type *promoted(Emitter *em, Type *type);
bool is_like(const Type *a, const Type *b);
/* Whether C's usual arithmetic conversions take these two to `wanted`. */
bool meet_at(Emitter *em, Type *left, Type *right, Type *wanted);
/* A conversion that a reader expects to go without saying. */
bool is_quiet_cast(const Expr *expr);
bool is_narrow_bit_field(const Expr *expr);
/* The type that it has when bare. */
Type *bare_type(Emitter *em, const Expr *expr);
bool keeps_value(Emitter *em, const Expr *expr);
/* Whether an operand can go bare beside one that does not. */
bool can_be_bare(Emitter *em, Expr *expr, bool shows_signs);

#endif
