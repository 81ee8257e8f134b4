# The spirv backend beside the cuda one.
