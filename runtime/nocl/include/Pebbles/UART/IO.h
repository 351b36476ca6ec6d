/* Where SIMTight's programs that launch no kernel find the console. */
#include <nocl/console.h>
