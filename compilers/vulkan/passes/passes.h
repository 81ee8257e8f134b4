/* The passes, in the order in which translate.c runs them. Each is in the file of its name. */
#ifndef COMPILERS_VULKAN_PASSES_H
#define COMPILERS_VULKAN_PASSES_H

#include "compilers/vulkan/build.h"

/* Comes before them: fills a unit that has just been started with the kernel of an OpEntryPoint.
 * It is the folder read/. */
void read_kernel(unit *u, const translation *request, const spirv_instruction *entry);

/* Propagates constants and copies, joins blocks, and removes what has no effect. */
void pass_simplify(unit *u);
/* Moves private variables into registers, if all their accesses are at known offsets. */
void pass_promote(unit *u);
/* Within a block, gives a load of local memory the value that the item has just stored there. */
void pass_forward(unit *u);
/* Makes a barrier order global memory too, if the item may have written some before it. */
void pass_fences(unit *u);
/* Sets the kernel's flags. If it cannot tell what group it is in, lets it run in any group, by
 * ending the items past the launch's size at once. */
void pass_mask(unit *u);
/* Puts the local and private regions into arrays, and makes their pointers integers. */
void pass_arrays(unit *u);
/* Lays out the tables that are still in use, and makes their addresses integers. */
void pass_tables(unit *u);
/* Hides swaps of two bytes from a driver that gets them wrong. */
void pass_swaps(unit *u);
/* Keeps a driver from loading global memory for items that do not take a branch. */
void pass_gathers(unit *u);
/* If items might reach a barrier in different iterations of a loop, makes all barriers one. */
void pass_barriers(unit *u);
/* Gives each loop a single entry. */
void pass_loops(unit *u);
/* Makes the blocks one, in which control flow is nested IF and LOOP instructions. */
void pass_structure(unit *u);
/* Keeps the steps of a reduction within a warp in order, though they have no barriers. */
void pass_steps(unit *u);
/* Gives each input a place among the push constants, or in memory if they are full. */
void pass_inputs(unit *u);
/* Writes the shader's words. */
void pass_emit(unit *u);

#endif
