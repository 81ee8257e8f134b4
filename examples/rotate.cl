/* Turns a picture about its centre, and blurs it with four samples around each point. */
kernel void rotate_and_blur(write_only image2d_t out, read_only image2d_t in, sampler_t how,
                            float angle, float radius) {
    int2 here = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = convert_float2(get_image_dim(in)) / 2;
    float2 arm = convert_float2(here) + 0.5f - centre;
    float2 from = centre + cos(angle) * arm + sin(angle) * (float2)(-arm.y, arm.x);
    float4 sum = 0;
    for (int i = 0; i < 4; i++)
        sum += read_imagef(in, how, from + (float2)(i % 2 ? radius : -radius, i / 2 ? radius : -radius));
    write_imagef(out, here, sum / 4);
}
