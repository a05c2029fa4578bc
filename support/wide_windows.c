// Windows takes paths of more than MAX_PATH characters only in the form \\?\C:\... or \\?\UNC\server\..., which it
// does not tidy. So each path is first made absolute, which resolves "..", "." and "/".
#include "support/wide_windows.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return memory;
}

static void release_keeping_error(void *memory) {
    DWORD error = GetLastError();
    free(memory);
    SetLastError(error);
}

wchar_t *wide_from_text(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = count ? allocate((size_t)count * sizeof *wide) : NULL;
    if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *wide_to_text(const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size ? allocate((size_t)size) : NULL;
    if (text) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

static wchar_t *add_long_prefix(const wchar_t *absolute) {
    const wchar_t *prefix = L"\\\\?\\";
    if (!wcsncmp(absolute, prefix, wcslen(prefix)) || !wcsncmp(absolute, L"\\\\.\\", wcslen(prefix))) {
        prefix = L"";
    } else if (*absolute == L'\\') {
        prefix = L"\\\\?\\UNC";
        absolute++;
    }
    wchar_t *path = allocate((wcslen(prefix) + wcslen(absolute) + 1) * sizeof *path);
    if (path) wcscat(wcscpy(path, prefix), absolute);
    return path;
}

wchar_t *wide_from_path(const char *path) {
    wchar_t *given = wide_from_text(path), *result = NULL;
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *absolute = count ? allocate(count * sizeof *absolute) : NULL;
    DWORD length = absolute ? GetFullPathNameW(given, count, absolute, NULL) : 0;
    if (length && length < count) result = add_long_prefix(absolute);
    release_keeping_error(absolute);
    release_keeping_error(given);
    return result;
}

HANDLE wide_open_file(const char *path, DWORD access, DWORD disposition) {
    wchar_t *wide = wide_from_path(path);
    if (!wide) return INVALID_HANDLE_VALUE;
    // Backup semantics let a directory be opened too.
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, disposition,
                              FILE_ATTRIBUTE_NORMAL | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    release_keeping_error(wide);
    return file;
}

bool wide_move_file(const char *from, const char *to) {
    wchar_t *wide_from = wide_from_path(from), *wide_to = wide_from ? wide_from_path(to) : NULL;
    bool moved = wide_to && MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING);
    release_keeping_error(wide_to);
    release_keeping_error(wide_from);
    return moved;
}

bool wide_delete_file(const char *path) {
    wchar_t *wide = wide_from_path(path);
    bool deleted = wide && DeleteFileW(wide);
    release_keeping_error(wide);
    return deleted;
}

bool wide_create_directory(const char *path) {
    wchar_t *wide = wide_from_path(path);
    bool created = wide && CreateDirectoryW(wide, NULL);
    release_keeping_error(wide);
    return created;
}

static DWORD next_part(size_t left) { return left < MAXLONG ? (DWORD)left : MAXLONG; }

bool wide_read_file(HANDLE file, void *bytes, size_t size) {
    DWORD part = 0;
    for (size_t done = 0; done < size; done += part) {
        if (!ReadFile(file, (char *)bytes + done, next_part(size - done), &part, NULL)) return false;
        if (part) continue;
        SetLastError(ERROR_HANDLE_EOF);
        return false;
    }
    return true;
}

bool wide_write_file(HANDLE file, const void *bytes, size_t size) {
    DWORD part = 0;
    for (size_t done = 0; done < size; done += part)
        if (!WriteFile(file, (const char *)bytes + done, next_part(size - done), &part, NULL)) return false;
    return true;
}
