/* The console of SIMTight's CPU. These have the C library's names, but not its meanings. */
#ifndef CUDAC2C_NOCL_CONSOLE_H
#define CUDAC2C_NOCL_CONSOLE_H

#ifdef __cplusplus
extern "C" {
#endif

int putchar(int character);
/* Adds no newline. */
int puts(const char *text);
/* Eight lower-case digits, with no prefix. */
int puthex(unsigned value);
/* Knows only %s, and %x, which prints as puthex does. */
int printf(const char *format, ...);
int getchar(void);
/* If `condition` is false, prints `message` as a line and spins for ever. */
void assert(int condition, const char *message);

#ifdef __cplusplus
}
#endif

#endif
