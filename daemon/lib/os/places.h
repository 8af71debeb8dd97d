/* Where the program's own files are, in a build tree or under any installed prefix. */
#pragma once

enum place {
    PLACE_DRIVERS, /* NAME.so */
    PLACE_MODELS,  /* conf/models */
    PLACE_STUDIES, /* conf/studies */
    PLACE_PAGES,   /* daemon/gateway/web/pages */
    PLACE_GATEWAY, /* the program itself */
    PLACE_AFFECTLAB,
};

/* Free the result. */
char *place_path(enum place place);

extern const char affectd_version[];
/* `path` as the file at `file` means it: from that file's folder, unless absolute. Free it. */
char *path_beside(const char *file, const char *path);
