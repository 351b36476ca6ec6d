#include "runtime/verify/element.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static Text format_text(const char *format, ...) {
    Text text;
    va_list args;
    va_start(args, format);
    vsnprintf(text.text, sizeof text.text, format, args);
    va_end(args);
    return text;
}

static Text name_scalar(const char *owner, const Cudac2cScalar *scalar, size_t index) {
    return scalar->count > 1 ? format_text("%s%s[%zu]", owner, scalar->path, index)
                             : format_text("%s%s", owner, scalar->path);
}

static void bind(Watch *watch, const unsigned char *pointer, Text name,
                 const Cudac2cLayout *layout) {
    Binding *binding = cudac2c_scratch(sizeof *binding), **last = &watch->bindings;
    *binding = (Binding){name, (size_t)(pointer - watch->base),
                         layout && layout->size && layout->scalar_count ? layout : NULL};
    while (*last)
        last = &(*last)->next;
    *last = binding;
}

/* Binds the pointers in one value. Gives whether it bound any. */
static bool bind_pointers_in(const unsigned char *value, const Cudac2cLayout *layout,
                             const char *name, bool is_argument) {
    bool has_bound = false;
    for (size_t k = 0; k < layout->scalar_count; k++) {
        const Cudac2cScalar *scalar = &layout->scalars[k];
        for (size_t i = 0; scalar->kind == 'p' && i < scalar->count; i++) {
            const unsigned char *pointer;
            memcpy((void *)&pointer, value + scalar->offset + i * sizeof pointer, sizeof pointer);
            Watch *watch = is_argument ? cudac2c_watch(pointer) : cudac2c_find_watch(pointer);
            if (watch && (is_argument || !watch->bindings)) {
                bind(watch, pointer, name_scalar(name, scalar, i), scalar->pointee);
                has_bound = true;
            }
        }
    }
    return has_bound;
}

void cudac2c_bind_arguments(const Cudac2cKernel *kernel, const Cudac2cLaunch *launch) {
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].layout)
            bind_pointers_in(launch->arguments[i], kernel->parameters[i].layout,
                             kernel->parameters[i].name, true);
}

static bool has_pointers(const Cudac2cLayout *layout) {
    for (size_t i = 0; layout && i < layout->scalar_count; i++)
        if (layout->scalars[i].kind == 'p')
            return true;
    return false;
}

/* The view that best explains `offset`: the last that starts at or before it, else the first. */
static Binding view_of(const Watch *watch, ptrdiff_t offset) {
    const Binding *best = NULL;
    for (const Binding *binding = watch->bindings; binding; binding = binding->next)
        if (!best || ((ptrdiff_t)binding->offset <= offset &&
                      (binding->offset > best->offset || (ptrdiff_t)best->offset > offset)))
            best = binding;
    if (best && !watch->name)
        return *best;
    bool is_typed = watch->layout && watch->layout->size && watch->layout->scalar_count;
    return (Binding){format_text("%s", watch->name ? watch->name : ""), 0,
                     is_typed ? watch->layout : NULL};
}

static bool bind_pointers_of(const Watch *watch) {
    Binding view = view_of(watch, 0);
    if (!watch->before || !has_pointers(view.layout))
        return false;
    bool has_bound = false;
    size_t count = (watch->size - view.offset) / view.layout->size;
    for (size_t i = 0; i < count; i++) {
        Text name =
            watch->name && count == 1 ? view.name : format_text("%s[%zu]", view.name.text, i);
        has_bound |= bind_pointers_in(watch->base + view.offset + i * view.layout->size,
                                      view.layout, name.text, false);
    }
    return has_bound;
}

static bool has_unbound_object(void) {
    for (const Watch *watch = cudac2c_all_watches(); watch; watch = watch->next)
        if (watch->before && !watch->name && !watch->bindings)
            return true;
    return false;
}

void cudac2c_bind_indirect_objects(void) {
    enum { MAX_DEPTH = 4 };
    bool has_bound = true;
    for (int depth = 0; depth < MAX_DEPTH && has_bound && has_unbound_object(); depth++) {
        has_bound = false;
        for (const Watch *watch = cudac2c_all_watches(); watch; watch = watch->next)
            has_bound |= bind_pointers_of(watch);
    }
}

static ptrdiff_t floor_divide(ptrdiff_t value, size_t divisor) {
    return value / (ptrdiff_t)divisor - (value % (ptrdiff_t)divisor < 0);
}

typedef struct {
    ptrdiff_t index;             /* of the view's element */
    const Cudac2cScalar *scalar; /* NULL in padding */
    size_t offset_in_scalars;
} Place;

static Place place_in(const Binding *view, ptrdiff_t offset) {
    const Cudac2cLayout *layout = view->layout;
    offset -= (ptrdiff_t)view->offset;
    Place place = {floor_divide(offset, layout->size)};
    size_t within = (size_t)(offset - place.index * (ptrdiff_t)layout->size);
    for (size_t i = 0; i < layout->scalar_count && !place.scalar; i++) {
        const Cudac2cScalar *scalar = &layout->scalars[i];
        place.offset_in_scalars = within - scalar->offset;
        if (place.offset_in_scalars < (size_t)scalar->size * scalar->count)
            place.scalar = scalar;
    }
    return place;
}

Element cudac2c_element_at(const Watch *watch, size_t offset) {
    Binding view = view_of(watch, (ptrdiff_t)offset);
    if (!view.layout)
        return (Element){offset, 1, 0};
    Place place = place_in(&view, (ptrdiff_t)offset);
    if (!place.scalar)
        return (Element){offset, 1, ' '};
    size_t size = place.scalar->size, start = offset - place.offset_in_scalars % size;
    if (start > offset || start + size > watch->size || size > sizeof(Bits))
        return (Element){offset, 1, 0};
    return (Element){start, size, place.scalar->kind};
}

Text cudac2c_name_element(const Watch *watch, ptrdiff_t offset, size_t size) {
    if (watch->kind == WATCH_UNCHECKED)
        return format_text("%s", watch->name ? watch->name : "a texture's descriptor");
    Binding view = view_of(watch, offset);
    if (!watch->name && !watch->bindings)
        return format_text("byte %td of an allocation of %zu bytes", offset, watch->size);
    Place place = view.layout ? place_in(&view, offset)
                              : (Place){floor_divide(offset - (ptrdiff_t)view.offset, size)};
    bool is_whole =
        watch->name && place.index == 0 && watch->size == (view.layout ? view.layout->size : size);
    Text name = is_whole ? view.name : format_text("%s[%td]", view.name.text, place.index);
    if (place.scalar)
        name = name_scalar(name.text, place.scalar, place.offset_in_scalars / place.scalar->size);
    return name;
}
