/* The options of `cudac2c rtl`, and of simulating Verilog. */
#include "translator/cli/option_actions.h"
#include "translator/driver/file.h"

#include <ctype.h>
#include <stdlib.h>

APPLY(set_top) {
    options->rtl.top = value;
    for (const char *letter = value; *letter; letter++)
        if (!is_word_character(*letter) && *letter != '$' && isascii(*letter))
            return bad_value(name, value, "a function's name");
    return STATUS_OK;
}

APPLY(set_simulated_memory) {
    Cudac2cRtlSettings *settings = &options->build.rtl;
    Platform *platform = &options->build.passes.platform;
    char *end;
    uint64_t number = strtoull(value, &end, 10);
    number = isdigit((unsigned char)*value) && *end == '\0' ? number : 0;
    if (same_text(name, "--memory-width")) {
        settings->memory_width = number;
        platform->memory_bits = (unsigned)number;
        return cudac2c_is_memory_width(number) ? STATUS_OK
                                               : bad_value(name, value, CUDAC2C_MEMORY_WIDTHS);
    }
    if (same_text(name, "--memory-latency")) {
        settings->memory_latency = number;
        platform->memory_latency = (unsigned)number;
        return cudac2c_is_memory_latency(number) ? STATUS_OK
                                                 : bad_value(name, value, CUDAC2C_MEMORY_LATENCIES);
    }
    settings->stall_seed = number;
    return number ? STATUS_OK : bad_value(name, value, "a seed, which is a whole number above 0");
}

/* The extension keeps the file from being a source. */
APPLY(set_waveform) {
    options->build.rtl.waveform = value;
    return same_text(extension_of(value), ".vcd")
               ? STATUS_OK
               : bad_value(name, value, "a name that ends in .vcd");
}
