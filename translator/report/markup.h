/* What the page and its picture share. */
#ifndef TRANSLATOR_REPORT_MARKUP_H
#define TRANSLATOR_REPORT_MARKUP_H

#include "translator/report/report.h"

/* Any text, safe as an element's content or a quoted attribute. */
const char *html_text(Arena *arena, const char *text);

/* An SVG of the tasks in order, between the pointers and the arrays that they read and write. */
void print_dataflow(FILE *out, Arena *arena, const Estimate *estimate);

#endif
