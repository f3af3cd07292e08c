/* hold_open FILE editor|scanner: keeps a file open until standard input ends, as such a program
 * would. An editor lets others read it. A virus scanner lets them do anything. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    DWORD sharing = FILE_SHARE_READ;
    if (strcmp(words[2], "scanner") == 0)
        sharing |= FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    if (CreateFileA(words[1], GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL) ==
        INVALID_HANDLE_VALUE)
        return 1;
    puts("held");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
