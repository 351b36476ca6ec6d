#include "translator/cli/toolkit.h"

#include "translator/driver/prefix.h"
#include "translator/driver/steps.h"

/* Meson takes all that follows the last V for the release. */
void print_toolkit_release(void) {
    puts("Stands in for nvcc: NVIDIA (R) Cuda compiler driver\n"
         "Stands in for Cuda compilation tools, release 11.8, V11.8.0");
}

void print_architectures(const char *kind) {
    static const int CAPABILITIES[] = {35, 37, 50, 52, 53, 60, 61, 62,
                                       70, 72, 75, 80, 86, 87, 89, 90};
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        printf("%s_%d\n", kind, CAPABILITIES[i]);
}

/* CMake takes the first word of the line that repeats LIBRARIES for the linker. */
void describe_toolkit(const Build *build) {
    const char *top = installed_file(build, "toolkit");
    const char *libraries = arena_printf(build->arena, "\"-L%s/lib64\"", top);
    fprintf(stderr, "#$ TOP=%s\n#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n", top, top);
    fprintf(stderr, "#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=%s\n", top, libraries);
    fprintf(stderr, "#$ ARCHITECTURE=-arch compute_%u\n", chosen_architecture(build) / 10);
    fprintf(stderr, "\"%s\" %s -lcudart_static -lstdc++ -lm\n", llvm_tool(build->arena, "clang++"),
            libraries);
}
