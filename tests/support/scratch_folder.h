/* A temporary working directory, and files in it. */
#ifndef TESTS_SUPPORT_SCRATCH_FOLDER_H
#define TESTS_SUPPORT_SCRATCH_FOLDER_H

#include "core/base.h"

/* A cmocka set-up and its teardown, which removes all that is in the folder. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

/* Both make the folders on the way, and replace the file. */
void put_bytes(const char *path, rs_bytes content);
void put_text(const char *path, const char *content);

#endif
