#include "daemon/lib/ports/service_access.h"

#include <fnmatch.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>

#define UNIT_GROUP "dialout" /* SupplementaryGroups= */
#define GROUPS_MOST 256

static bool is_in_group(const struct passwd *user, gid_t wanted)
{
    gid_t groups[GROUPS_MOST];
    int count = GROUPS_MOST;
    getgrouplist(user->pw_name, user->pw_gid, groups, &count);
    for (int i = 0; i < count && i < GROUPS_MOST; i++)
        if (groups[i] == wanted)
            return true;
    const struct group *given = getgrnam(UNIT_GROUP);
    return given && given->gr_gid == wanted;
}

enum service_access service_access(const char *port)
{
    struct stat node;
    const struct passwd *user = getpwnam(SERVICE_USER);
    if (!user || stat(port, &node) < 0)
        return SERVICE_UNKNOWN;
    mode_t needed = node.st_uid == user->pw_uid      ? S_IRUSR | S_IWUSR
                    : is_in_group(user, node.st_gid) ? S_IRGRP | S_IWGRP
                                                     : S_IROTH | S_IWOTH;
    return (node.st_mode & needed) == needed ? SERVICE_MAY_OPEN : SERVICE_FORBIDDEN;
}

bool service_sandbox_bars(const char *port)
{
    static const char hidden[] = "/@(home|root|run/user|tmp|var/tmp)/*";
    static const char allowed[] = "/dev/@(ttyUSB|ttyACM|ttyS|ttyAMA|rfcomm|hidraw|pts/)+([0-9])";
    char node[PATH_MAX];
    return fnmatch(hidden, port, FNM_EXTMATCH) == 0 ||
           (realpath(port, node) && fnmatch(allowed, node, FNM_EXTMATCH) != 0);
}
