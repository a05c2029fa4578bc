// Passes between our UTF-8 and the UTF-16 of Windows, for the compiler and the runtime. Each result is released with
// free(). On failure it is NULL, and GetLastError() says why.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

wchar_t *wide_from_text(const char *text);
char *wide_to_text(const wchar_t *wide);
// The absolute path, in the form that may be longer than MAX_PATH.
wchar_t *wide_from_path(const char *path);

// CreateFileW, for a UTF-8 path of any length. Others may still read, write and delete the file.
HANDLE wide_open_file(const char *path, DWORD access, DWORD disposition);
// MoveFileExW over an existing file, DeleteFileW and CreateDirectoryW likewise.
bool wide_move_file(const char *from, const char *to);
bool wide_delete_file(const char *path);
bool wide_create_directory(const char *path);
// ReadFile and WriteFile, for all of the bytes.
bool wide_read_file(HANDLE file, void *bytes, size_t size);
bool wide_write_file(HANDLE file, const void *bytes, size_t size);
