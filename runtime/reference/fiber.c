#include "runtime/reference/fiber.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* As large as any frame, so that an overflow cannot step over it into the next stack. One more
 * page spreads the stacks' tops over the sets of the TLB. */
static size_t guard_bytes(void) {
    return FIBER_STACK_BYTES + (size_t)sysconf(_SC_PAGESIZE);
}

static bool reserve_stack(Fiber *fiber) {
    static unsigned count;
    char *memory = mmap(NULL, guard_bytes() + FIBER_STACK_BYTES, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED ||
        mprotect(memory + guard_bytes(), FIBER_STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
        return false;
    fiber->stack = memory + guard_bytes();
    fiber->number = count++;
    return true;
}

#ifdef FIBER_X86_64

enum { SAVED_REGISTERS = 6 };

/* swapcontext would make a system call for the signal mask, and take 30 times as long. */
__asm__(".pushsection .text\n"
        ".globl cudac2c_fiber_switch\n"
        ".hidden cudac2c_fiber_switch\n"
        ".type cudac2c_fiber_switch, @function\n"
        "cudac2c_fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size cudac2c_fiber_switch, . - cudac2c_fiber_switch\n"
        ".popsection\n");

bool cudac2c_fiber_start(Fiber *fiber, void (*entry)(void)) {
    if (!fiber->stack && !reserve_stack(fiber))
        return false;
    /* Tops at the same offset in their pages would all compete for a few sets of the cache. */
    size_t stagger = (size_t)fiber->number % 64 * 320;
    uintptr_t *top = (uintptr_t *)(fiber->stack + FIBER_STACK_BYTES - stagger);
    *--top = 0; /* where a call of `entry` would have left its return address */
    *--top = (uintptr_t)entry;
    fiber->context = top - SAVED_REGISTERS;
    return true;
}

#else

bool cudac2c_fiber_start(Fiber *fiber, void (*entry)(void)) {
    if ((!fiber->stack && !reserve_stack(fiber)) || getcontext(&fiber->context) != 0)
        return false;
    fiber->context.uc_stack.ss_sp = fiber->stack;
    fiber->context.uc_stack.ss_size = FIBER_STACK_BYTES;
    fiber->context.uc_link = NULL;
    makecontext(&fiber->context, entry, 0);
    return true;
}

void cudac2c_fiber_switch(Fiber *from, Fiber *to) {
    swapcontext(&from->context, &to->context);
}

#endif
