// Has the compiler check the format of a function that works like printf.
#pragma once

#ifdef __MINGW32__
// Plain "printf" would mean Microsoft's formats, but MinGW's own functions do the printing.
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(gnu_printf, format_index, first_argument)))
#else
#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#endif
