/* libroux exports the functions that are declared between these two marks, and no others. */
#ifndef ROUX_LINKAGE_H
#define ROUX_LINKAGE_H

#ifdef __cplusplus
#define ROUX_BEGIN_PUBLIC                                                                          \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define ROUX_END_PUBLIC                                                                            \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define ROUX_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define ROUX_END_PUBLIC _Pragma("GCC visibility pop")
#endif

#endif
