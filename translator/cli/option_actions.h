/* What each option of the table does. */
#ifndef TRANSLATOR_CLI_OPTION_ACTIONS_H
#define TRANSLATOR_CLI_OPTION_ACTIONS_H

#include "translator/cli/options.h"

typedef Status OptionAction(Options *options, const char *name, const char *value);
#define APPLY(function) Status function(Options *options, const char *name, const char *value)

Status bad_value(const char *name, const char *value, const char *wanted);

/* own_options.c */
OptionAction set_target, set_hls_tool, set_block, set_grid, add_scalar_argument, add_fixed_value,
    set_confirm, set_device, add_tuning, set_shared_bytes, set_resident_blocks, set_dump,
    set_tolerance, set_part, set_duration, set_launch, set_flow, set_system_count, set_interconnect,
    set_board, set_workload, set_cycle_limit;

/* compiler_options.c */
OptionAction add_preprocessor, add_definitions, define_mode, add_architecture, set_ftz,
    set_fast_math, set_standard, set_language, set_dependency_mode, add_host_flags, pass_to_host,
    set_optimization, set_fmad, add_sanitizers, set_separate, set_phase, set_default_stream,
    refuse_gpu_output, add_library, add_linker_flags;

OptionAction set_runtime, list_architectures, pass_value_to_host, refuse_option;
/* For an option that is none of nvcc's. */
Status forward_to_host(Options *options, const char *flag);

/* rtl_options.c */
OptionAction set_top, set_simulated_memory, set_waveform;

#endif
