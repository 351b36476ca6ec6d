/* The file in which a verifying program records one launch for `cudac2c synth`.
 *
 * After its first line, a number is 8 bytes, little-endian, and a string is its length and its
 * bytes. In order:
 *
 *   strings    the kernel's source file, symbol and name
 *   numbers    which of the program's launches it is; grid x, y, z; block x, y, z; shared bytes
 *   arguments  a count, then a string for each
 *   variables  a count, then a symbol and an address for each
 *   objects    a count, then for each its address and three strings: its bytes before the launch,
 *              its bytes after the reference's run, and a check for each byte. The last two are
 *              empty if the launch did not write it. */
#ifndef RUNTIME_VERIFY_RECORDING_H
#define RUNTIME_VERIFY_RECORDING_H

#define RECORDING_MARK "cudac2c recording "
#define RECORDING_FIRST_LINE RECORDING_MARK "1\n"

/* The environment: the file to write; optionally a kernel's name; which launch, from 1. */
#define RECORDING_FILE_VARIABLE "CUDAC2C_RECORD"
#define RECORDING_KERNEL_VARIABLE "CUDAC2C_RECORD_KERNEL"
#define RECORDING_LAUNCH_VARIABLE "CUDAC2C_RECORD_LAUNCH"

/* If this names a file, no launch is verified, and each is added to that file as it runs. Such a
 * survey lasts only as long as `cudac2c system`. Each launch is as above, with no first line, and
 * an object is its address, its size, and its bytes if they may hold arguments. */
#define SURVEY_FILE_VARIABLE "CUDAC2C_SURVEY"

/* A float's check is at its first byte, and is its size. */
enum { CHECK_EXACT = 0, CHECK_NONE = 1, CHECK_FLOAT = 4, CHECK_DOUBLE = 8 };

#define DEFAULT_FLOAT_TOLERANCE 1e-5
#define DEFAULT_DOUBLE_TOLERANCE 1e-12

#endif
