/* What the sanitizers need to be told, and nothing in a build without them. */
#ifndef RS_CORE_SANITIZERS_H
#define RS_CORE_SANITIZERS_H

#if defined(__has_feature)
#define RS_HAS_FEATURE(name) __has_feature(name)
#else
#define RS_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || RS_HAS_FEATURE(thread_sanitizer)
#define RS_HAS_TSAN 1
#else
#define RS_HAS_TSAN 0
#endif

/* Recycled memory would hide a use after release. */
#if defined(__SANITIZE_ADDRESS__) || RS_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define RS_POISON(space) ASAN_POISON_MEMORY_REGION((space).data, (space).size)
#define RS_UNPOISON(space) ASAN_UNPOISON_MEMORY_REGION((space).data, (space).size)
#else
#define RS_POISON(space) ((void)(space))
#define RS_UNPOISON(space) ((void)(space))
#endif

#endif
