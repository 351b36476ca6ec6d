/* The memory that a launch touches, and what `verify` keeps about it until the launch is judged. */
#ifndef RUNTIME_VERIFY_MEMORY_H
#define RUNTIME_VERIFY_MEMORY_H

#include "runtime/api/call.h"
#include "runtime/reference/reference.h"

/* One access in the history of a word. All zeros is none. */
typedef struct {
    uint32_t epoch; /* see ordering.h */
    uint32_t thread : 10;
    uint32_t is_atomic : 1;
    uint32_t is_silent : 1; /* a write that changed nothing */
    uint32_t site : 20;
} Record;

/* Atomics are kept with the reads, since they do not race with each other either. */
typedef struct {
    Record last, earlier;
} Reads;

enum { PAGE_BYTES = 256, WORD_SHIFT = 2 };

/* The versions of a page that some run has changed. */
typedef struct {
    unsigned char expected[PAGE_BYTES]; /* after the reference's first run */
    unsigned char *actual;              /* after the target's, if that had to be put aside */
    uint8_t exempt[PAGE_BYTES / 8];     /* a bit for each byte that depends on the order */
    uint8_t padding[PAGE_BYTES / 8];    /* and for each that a copy of a record left as padding */
    unsigned char *unset;               /* the bits that are copies of unset ones; NULL if none */
} Versions;

typedef struct Page {
    struct Watch *watch;
    size_t offset;
    Record *writes;
    Reads *reads;       /* NULL until one is kept */
    unsigned shift;     /* an entry covers a word, or a byte once any access has been narrower */
    Versions *versions; /* set if it is dirty */
    struct Page *next_dirty;
} Page;

typedef enum {
    WATCH_UNCHECKED, /* a thread's stack or read-only data */
    WATCH_SHARED,
    WATCH_GLOBAL,
} WatchKind;

/* An allocation or a variable. */
typedef struct Watch {
    unsigned char *base;
    size_t size;
    WatchKind kind;
    const char *name;            /* NULL for an allocation */
    const Cudac2cLayout *layout; /* of a variable's element, or NULL */
    Page **pages;                /* NULL until one is touched, and so is each entry */
    unsigned char *before;       /* its bytes before the launch; NULL if it is not compared */
    bool *saved_frames;          /* which parts of `before` are filled in; NULL if all are */
    struct Binding *bindings;    /* see element.h */
    struct Watch *next;
    /* For window.h. */
    bool needs_history;
    uint32_t written_at, guessed_at; /* the epochs of the last write, and of the last guess */
    uint32_t set_in;                 /* the block that began at this epoch has written... */
    size_t set_bytes;                /* ...this many of its first bytes */
    size_t window_start, window_end;
} Watch;

/* Zeroed memory that lasts until cudac2c_forget_memory. Exits if there is none. */
void *cudac2c_scratch(size_t bytes);
/* Likewise, but not zeroed. */
void *cudac2c_reserve(size_t bytes);

/* The object that holds `address`, or NULL. The first call for an object begins its snapshot. */
Watch *cudac2c_watch(const void *address);
/* Likewise, but only if it is watched already. */
Watch *cudac2c_find_watch(const void *address);
Watch *cudac2c_all_watches(void);
Page *cudac2c_add_page(Watch *watch, size_t offset);
void cudac2c_split_page(Page *page);
void cudac2c_add_reads(Page *page);
/* Forgets every access, for a first run that starts again. */
void cudac2c_forget_history(void);
void cudac2c_mark_dirty(Page *page);
Page *cudac2c_dirty_pages(void);

static inline Page *page_at(Watch *watch, size_t offset) {
    Page *page = watch->pages ? watch->pages[offset / PAGE_BYTES] : NULL;
    return page ? page : cudac2c_add_page(watch, offset);
}

static inline Record *write_at(const Page *page, size_t offset) {
    return &page->writes[offset % PAGE_BYTES >> page->shift];
}

/* `page` has reads. */
static inline Reads *reads_at(const Page *page, size_t offset) {
    return &page->reads[offset % PAGE_BYTES >> page->shift];
}

static inline size_t page_size(const Page *page) {
    size_t rest = page->watch->size - page->offset;
    return rest < PAGE_BYTES ? rest : PAGE_BYTES;
}

typedef enum { VERSION_BEFORE, VERSION_EXPECTED, VERSION_ACTUAL } Version;

/* These copy the dirty pages from and to the program's memory. */
void cudac2c_save(Version version);
void cudac2c_restore(Version version);
/* Takes the memory that the target has freed out of all comparisons. */
void cudac2c_drop_freed_memory(void);
void cudac2c_forget_memory(void);

#endif
