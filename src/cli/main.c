#include "cli/command.h"

int main(void)
{
    printf("edgewise %s\n", ew_version());
    return 0;
}
