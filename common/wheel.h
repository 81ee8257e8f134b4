/* Finds what pip has installed beside yoke's Python wheel: the packages of its extras, and the rest
 * of the environment. Outside a wheel there is nothing to find. */
#ifndef COMMON_WHEEL_H
#define COMMON_WHEEL_H

/* The site-packages folder that holds this plugin, or NULL. */
const char *wheel_site(void);
/* NVIDIA's toolkit from the extra `cuda`, or NULL. */
const char *wheel_cuda_toolkit(void);
/* The folder with clang-N and clang++, if the extra `cpu` is installed; else NULL. */
const char *wheel_compilers(void);

/* The command that installs an extra, for the message about a missing tool. */
#define WHEEL_EXTRA(extra) "pip install 'pyyoke[" extra "]'"

#endif
