/* The rules of plugin.h that both the core and yoke-conform apply to a plugin. */
#ifndef COMMON_CONTRACT_H
#define COMMON_CONTRACT_H

#include <yoke/plugin.h>

/* The name of the first required operation that the table lacks, or NULL. */
const char *contract_missing_operation(const yoke_plugin_ops *ops);
/* Reads device `index` of a plugin's list, and gives its empty fields their defaults. */
void contract_read_device(const yoke_plugin *plugin, const yoke_device_info *list, size_t index,
                          yoke_device_info *info);

#endif
