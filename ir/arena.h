/* One arena owns a translation. Nothing is freed before the whole of it is. */
#ifndef IR_ARENA_H
#define IR_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_create(void);
void arena_destroy(Arena *arena);

/* Zeroed memory. Exits with a message if there is none left. */
void *arena_alloc(Arena *arena, size_t bytes);
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

#define NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc((arena), sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array. All zeros is the empty one. */
#define VECTOR(T)                                                                                  \
    struct {                                                                                       \
        T *at; /* NOLINT(bugprone-macro-parentheses) */                                            \
        size_t count, capacity;                                                                    \
    }

/* `item` must not itself push to `vector`. */
#define PUSH(arena, vector, item)                                                                  \
    ((vector).at = arena_reserve((arena), (vector).at, (vector).count, &(vector).capacity,         \
                                 sizeof(*(vector).at)),                                            \
     (vector).at[(vector).count] = (item), (void)(vector).count++)

#define PUSH_ALL(arena, vector, more)                                                              \
    FOR_INDICES(pushed, more)                                                                      \
        for (; pushed_loop.at < pushed_loop.all.count; pushed_loop.at++)                           \
    PUSH(arena, vector, pushed_loop.all.at[pushed_loop.at])

/* Every member of a vector of pointers to T, and a pointer to every member of a vector of T. The
 * vector is evaluated once, so neither sees what is pushed meanwhile. */
#define FOR_EACH(T, item, vector)                                                                  \
    FOR_INDICES(item, vector)                                                                      \
        for (T * item; item##_loop.at < item##_loop.all.count &&                                   \
                       (item = item##_loop.all.at[item##_loop.at], true);                          \
             item##_loop.at++)
#define FOR_ITEMS(T, item, vector)                                                                 \
    FOR_INDICES(item, vector)                                                                      \
        for (T * item; item##_loop.at < item##_loop.all.count &&                                   \
                       (item = &item##_loop.all.at[item##_loop.at], true);                         \
             item##_loop.at++)
#define FOR_INDICES(item, vector)                                                                  \
    for (struct {                                                                                  \
             __typeof__(vector) all;                                                               \
             size_t at;                                                                            \
             bool is_done;                                                                         \
         } item##_loop = {vector};                                                                 \
         !item##_loop.is_done; item##_loop.is_done = true)

/* Whether a vector of pointers has this one. */
#define HOLDS(vector, item) has_pointer((const void *const *)(vector).at, (vector).count, (item))
bool has_pointer(const void *const *items, size_t count, const void *item);

/* Returns `items`, moved if need be, with room for one more. */
void *arena_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

typedef VECTOR(const char *) StringVector;

#endif
