/* What the backend says on a machine that lacks a part of Vulkan. */
#include "support.h"

static void without_a_driver_it_says_what_to_install(void **state) {
    (void)state;
    yoke_context *context = NULL;
    assert_int_equal(setenv("VK_ICD_FILENAMES", "/nonexistent.json", 1), 0);
    assert_int_equal(setenv("VK_DRIVER_FILES", "/nonexistent.json", 1), 0);
    assert_fails(yoke_context_open("backend=spirv", &context), YOKE_ERROR_NO_DEVICE,
                 "mesa-vulkan-drivers");
}

static void without_the_layer_validation_is_refused(void **state) {
    (void)state;
    yoke_context *context = NULL;
    assert_int_equal(setenv("VK_LAYER_PATH", "/nonexistent", 1), 0);
    assert_fails(yoke_context_open("backend=spirv, spirv.validate=on", &context), YOKE_ERROR_CONFIG,
                 "install vulkan-validationlayers");
}

int main(void) {
    require_device("backend=spirv");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_layer_validation_is_refused),
        cmocka_unit_test(without_a_driver_it_says_what_to_install),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
