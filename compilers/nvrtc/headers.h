/* Headers that NVRTC is given from memory. NVRTC has no standard library, yet Thrust and most CUDA
 * C files include parts of one, so these stand in for it with libcu++. */
#ifndef COMPILERS_NVRTC_HEADERS_H
#define COMPILERS_NVRTC_HEADERS_H

enum { MAX_HEADERS = 32 };

/* As nvrtcCreateProgram takes them. */
typedef struct header_list {
    const char *names[MAX_HEADERS];
    const char *texts[MAX_HEADERS];
    int count;
} header_list;

/* Appends each stand-in, unless a folder in an -I of `options` has a header of that name. */
void headers_add_stand_ins(header_list *list, const char *const *options);

#endif
