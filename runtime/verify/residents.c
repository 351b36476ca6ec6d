#include "runtime/verify/residents.h"

#include "runtime/verify/ordering.h"

typedef struct SharedHistory {
    Watch *watch;
    Page **pages;
    uint32_t block_start;
    struct SharedHistory *next;
} SharedHistory;

void *cudac2c_suspend_history(void) {
    SharedHistory *all = NULL;
    for (Watch *watch = cudac2c_all_watches(); watch; watch = watch->next) {
        if (watch->kind != WATCH_SHARED || !watch->pages)
            continue;
        SharedHistory *one = cudac2c_reserve(sizeof *one);
        *one = (SharedHistory){watch, watch->pages, cudac2c_ordering.block_start, all};
        all = one;
        watch->pages = NULL;
    }
    return all;
}

static void renew_writes(Page *page, uint32_t since) {
    for (size_t i = 0; i << page->shift < page_size(page); i++)
        if (page->writes[i].epoch >= since)
            page->writes[i].epoch = cudac2c_ordering.block_start;
}

void cudac2c_resume_history(void *history) {
    for (const SharedHistory *one = history; one; one = one->next) {
        one->watch->pages = one->pages;
        for (size_t i = 0; i <= one->watch->size / PAGE_BYTES; i++)
            if (one->pages[i])
                renew_writes(one->pages[i], one->block_start);
    }
    cudac2c_order_barrier();
}
