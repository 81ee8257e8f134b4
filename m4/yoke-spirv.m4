dnl The spirv plugin needs these two. With them, the opencl plugin takes Kernel SPIR-V.
AC_DEFUN([YOKE_SPIRV_TOOLS], [
  AC_CHECK_HEADER([spirv/unified1/spirv.h])
  PKG_CHECK_MODULES([SPIRV_TOOLS], [SPIRV-Tools], [spirv_tools=yes], [spirv_tools=no])
  AM_CONDITIONAL([HAVE_SPIRV_TOOLS],
    [test "$spirv_tools" = yes && test "$ac_cv_header_spirv_unified1_spirv_h" = yes])
])

dnl Sets yoke_cv_shaderc_libs to the first way of linking shaderc and SPIRV-Tools that works.
dnl Debian 12's shared shaderc lacks symbols, and its static one leaves glslang out.
AC_DEFUN([YOKE_SPIRV_LINK], [
  AC_CACHE_CHECK([how to link shaderc], [yoke_cv_shaderc_libs], [
    yoke_cv_shaderc_libs=no
    yoke_saved_libs=$LIBS yoke_saved_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $SPIRV_CFLAGS"
    yoke_glslang=`$PKG_CONFIG --libs spirv 2>/dev/null`
    for yoke_libs in "$SHADERC_LIBS" "-lshaderc_combined $yoke_glslang"; do
      yoke_libs="$yoke_libs $SPIRV_TOOLS_LIBS -lstdc++ -lm -ldl"
      LIBS="$yoke_libs $yoke_saved_libs"
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <shaderc/shaderc.h>
#include <spirv-tools/libspirv.h>]],
          [[return !shaderc_compiler_initialize() || !spvContextCreate(SPV_ENV_VULKAN_1_3);]])],
        [yoke_cv_shaderc_libs=$yoke_libs; break])
    done
    LIBS=$yoke_saved_libs CPPFLAGS=$yoke_saved_cppflags])
])

AC_DEFUN([YOKE_SPIRV], [
  YOKE_PART([spirv], [the spirv plugin], [
    AC_CHECK_DECL([VK_API_VERSION_1_3], [], [YOKE_MISSING([libvulkan-dev])],
      [#include <vulkan/vulkan_core.h>])
    AS_IF([test "$ac_cv_header_spirv_unified1_spirv_h" = no], [YOKE_MISSING([spirv-headers])])
    AS_IF([test "$spirv_tools" = no],
      [YOKE_MISSING([spirv-tools (spirv-tools-dev where there is one)])])
    PKG_CHECK_MODULES([SHADERC], [shaderc], [], [YOKE_MISSING([libshaderc-dev])])
    AS_IF([test -z "$yoke_missing"], [
      SPIRV_CFLAGS="$SHADERC_CFLAGS $SPIRV_TOOLS_CFLAGS"
      YOKE_SPIRV_LINK
      AS_IF([test "$yoke_cv_shaderc_libs" = no], [YOKE_MISSING([glslang-dev])])
      SPIRV_LIBS=$yoke_cv_shaderc_libs
      AC_DEFINE_UNQUOTED([SPIRV_TOOLS_VERSION], ["`$PKG_CONFIG --modversion SPIRV-Tools`"])
      AC_DEFINE_UNQUOTED([SHADERC_VERSION], ["`$PKG_CONFIG --modversion shaderc`"])])])
  AC_SUBST([SPIRV_CFLAGS])
  AC_SUBST([SPIRV_LIBS])
])
