/* The identifiers that C, C++ and the headers which the output includes have for themselves. A C++
 * compiler shows the GNU C library's extensions too. */
#include "ir/builtin.h"
#include "translator/emit/names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 48 };

static const char KEYWORDS[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "restrict return short signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
    "using virtual void volatile wchar_t while xor xor_eq";

/* Macros, and what the output itself mentions. */
static const char NEEDED[] =
    "BIG_ENDIAN BUFSIZ BYTE_ORDER CHAR_BIT EOF EXIT_FAILURE EXIT_SUCCESS FD_SETSIZE INFINITY "
    "LITTLE_ENDIAN L_ctermid L_cuserid L_tmpnam MATH_ERREXCEPT MATH_ERRNO MAXFLOAT NAN NFDBITS "
    "NULL PDP_ENDIAN P_tmpdir RENAME_EXCHANGE RENAME_NOREPLACE RENAME_WHITEOUT WCONTINUED WEXITED "
    "WNOHANG WNOWAIT WSTOPPED WUNTRACED errno i386 linux math_errhandling stderr stdin stdout unix "
    "size_t uintptr_t dim3 cudac2c_kernel_abort cudac2c_grid_barrier";

/* Each also comes with a suffix for every floating type. */
static const char MATH_FUNCTIONS[] =
    "acos acosh asin asinh atan atan2 atanh canonicalize cbrt ceil copysign cos cosh drem erf erfc "
    "exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmaximum fmaximum_mag fmaximum_mag_num "
    "fmaximum_num fmaxmag fmin fminimum fminimum_mag fminimum_mag_num fminimum_num fminmag fmod "
    "frexp fromfp fromfpx gamma getpayload hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llogb "
    "llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nextdown "
    "nexttoward nextup pow pow10 remainder remquo rint round roundeven scalb scalbln scalbn "
    "setpayload setpayloadsig signbit significand sin sincos sinh sqrt tan tanh tgamma totalorder "
    "totalordermag trunc ufromfp ufromfpx y0 y1 yn";

static const char *const MATH_SUFFIXES[] = {"", "f", "l", "f32", "f64", "f128", "f32x", "f64x"};

/* `half` is a type of Vitis HLS, and `std` a namespace. */
static const char LIBRARY[] =
    "FILE a64l abort aligned_alloc alloca asprintf assert at_quick_exit atexit atof atoi atol "
    "atoll "
    "basename bcmp bcopy bsearch bzero cabs calloc carg cexp cimag clearenv clearerr clock clog "
    "conj cpow creal csqrt ctermid cuserid div dprintf ecvt exit explicit_bzero fclose fcvt "
    "fd_mask "
    "fd_set fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno flockfile fmemopen "
    "fopen fpclassify fprintf fputc fputs fread freopen fscanf fseek fseeko fsetpos ftell ftello "
    "fwrite gcvt getc getchar getdelim getenv getline getloadavg getpt getsubopt getw grantpt half "
    "index initstate isalnum isalpha iscanonical isdigit iseqsig isfinite isgreater isgreaterequal "
    "isless islessequal islessgreater islower isnormal issignaling isspace issubnormal isunordered "
    "isupper iszero l64a ldiv lerp lldiv main mblen mbstowcs mbtowc memccpy memchr memcmp memfrob "
    "memmem memmove mempcpy memrchr mkdtemp mkstemp mktemp obstack offsetof on_exit pclose perror "
    "popen posix_memalign pselect ptsname putc putchar putenv puts putw qsort quick_exit rand "
    "rand_r random random_data random_r realloc realpath remove rename rewind rindex rpmatch scanf "
    "seed48 select setbuf setenv setstate setvbuf signgam snprintf sprintf srand srandom sscanf "
    "std "
    "stpcpy stpncpy strcasecmp strcasestr strcat strchr strchrnul strcmp strcoll strcpy strcspn "
    "strdup strerror strfry strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk "
    "strrchr strsep strsignal strspn strstr strtod strtof strtok strtol strtold strtoll strtoul "
    "strtoull strxfrm system tempnam timespec timeval tmpfile tmpnam tolower toupper u_char u_int "
    "u_long u_short uint ulong ungetc unlockpt unsetenv ushort va_list valloc vfprintf vprintf "
    "vsnprintf vsprintf wcstombs wctomb";

/* No pattern may match a name whatever number is added to it. */
static const struct {
    const char *pattern;
    Taken taken;
} FAMILIES[] = {
    {"?(u)int@(8|16|32|64)_t", TAKEN_RESERVED},
    {"?(U)INT?(_FAST|_LEAST)?(8|16|32|64|MAX|PTR)_@(MAX|MIN|WIDTH|C)", TAKEN_RESERVED},
    {"@(?([SU])CHAR|?(U)SHRT|?(U)?(L)LONG|?(S)SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT|RAND|TMP|FILENAME|"
     "FOPEN|MB_CUR)_@(MAX|MIN|WIDTH)",
     TAKEN_RESERVED},
    {"M_@(E|LN2|LN10|LOG2E|LOG10E|PI|PI_2|PI_4|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)?([fl]*([0-9x]))",
     TAKEN_RESERVED},
    {"FP_@(?LOGB0|?LOGBNAN|INFINITE|INT_+([A-Z])|NAN|?(SUB)NORMAL|ZERO|FAST_FMA?([FL]))",
     TAKEN_RESERVED},
    {"@(HUGE_VAL|SNAN)?([FL]|?(_)F+([0-9X]))", TAKEN_RESERVED},
    {"SEEK_@(CUR|DATA|END|HOLE|SET)", TAKEN_RESERVED},
    {"@(?(u)int*|pthread*|cookie_*|?(fs)blkcnt*|fsfilcnt*|u_*|blksize|?addr|clock?(id)|dev|*(l)div|"
     "double|float|fpos*|?(fs|[gpu])id|ino*|key|locale|?(l)off?(64)|max_align|mode|nlink|nullptr|"
     "ptrdiff|quad|register|sigset|ssize|?(s)useconds|time?(r))_t",
     TAKEN_LIBRARY},
    {"@([fd]|f32?(x)|f64?(x))@(add|sub|mul|div|fma|sqrt)?(l|f+([0-9x]))", TAKEN_LIBRARY},
    {"@(?rand48?(_r)|*_unlocked|hto[bl]e[0-9][0-9]|[bl]e[0-9][0-9]toh)", TAKEN_LIBRARY},
};

void names_take_words(Names *names, const char *words, const char *suffix, Taken taken) {
    while (*words) {
        int length = (int)strcspn(words, " ");
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%.*s%s", length, words, suffix);
        names_take(names, name, taken);
        words += length + (words[length] == ' ');
    }
}

void names_reserve_standard(Names *names) {
    names_take_words(names, KEYWORDS, "", TAKEN_RESERVED);
    names_take_words(names, NEEDED, "", TAKEN_RESERVED);
    names_take_words(names, LIBRARY, "", TAKEN_LIBRARY);
    for (size_t i = 0; i < COUNT_OF(MATH_SUFFIXES); i++)
        names_take_words(names, MATH_FUNCTIONS, MATH_SUFFIXES[i], TAKEN_LIBRARY);
}

unsigned standard_family(const char *name) {
    unsigned taken = builtin_named(name) ? TAKEN_LIBRARY : 0;
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (fnmatch(FAMILIES[i].pattern, name, FNM_EXTMATCH) == 0)
            taken |= FAMILIES[i].taken;
    return taken;
}
