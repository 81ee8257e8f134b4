! What the Fortran module makes of each sort of argument.
program arguments
    use, intrinsic :: iso_c_binding
    use yoke
    implicit none
    type, bind(c) :: setup
        integer(c_int) :: steps
        real(c_double) :: dt
    end type
    character(*), parameter :: source = &
        "typedef struct { int steps; double dt; } setup;"// &
        "kernel void saxpy(global float *y, global const float *x, float a) {"// &
        " y[get_global_id(0)] += a * x[get_global_id(0)]; }"// &
        "kernel void values(global double *y, setup s, float2 z, int4 v, long n, local int *l) {"// &
        " y[0] = s.steps * s.dt; y[1] = z.y; y[2] = v.w; y[3] = n; }"// &
        "kernel void flip(global float3 *p) { p[get_global_id(0)] = p[get_global_id(0)].zyx; }"
    type(yoke_context) :: ctx
    type(yoke_program) :: prog
    type(yoke_kernel) :: saxpy, values, flip
    type(yoke_buffer) :: buffer
    real :: grid(3, 4), x(3), square(2, 2)
    real, allocatable :: shifted(:), cube(:, :, :)
    real(c_double) :: y(4)
    integer :: i, stat

    call ctx%open()
    call ctx%program(prog, source)
    call prog%kernel(saxpy, "saxpy")
    call prog%kernel(values, "values")
    call prog%kernel(flip, "flip")

    grid = reshape([(i, i=1, 12)], shape(grid))
    x = [1, 2, 3]
    call saxpy%launch([3], grid(:, 2), x, 10, group=[1])
    call check(all(nint(grid(:, 2)) == [14, 25, 36]) .and. nint(grid(1, 3)) == 7, "a column")
    allocate (shifted(-1:1), source=0.0)
    call saxpy%launch([3], shifted, 2*x, 0.5d0)
    call check(all(nint(shifted) == [1, 2, 3]), "other bounds, and an expression")
    call saxpy%launch([3], shifted, x(3:1:-1), 1, stat=stat)
    call check(all(nint(shifted) == merge([4, 4, 4], [1, 2, 3], stat == 0)), "a reversed section")
    call flip%launch([4], grid)
    call check(all(nint(grid(:, 4)) == [12, 11, 10]), "float3")
    call values%launch([1], y, setup(3, 0.5d0), (1.0, 7.0), [1, 2, 3, 4], 2_c_int64_t**40, yoke_local(16))
    call check(all(nint(2*y, c_int64_t) == [3_c_int64_t, 14_c_int64_t, 8_c_int64_t, 2_c_int64_t**41]), "values")

    allocate (cube(0:1, -2:0, 5:6), source=1.0)
    call saxpy%launch([3], cube(:, :, 6), [1.0, 2.0, 3.0], x(2))
    call check(nint(cube(0, -1, 6)) == 7 .and. nint(sum(cube)) == 24, "a plane of a cube, and a constant")

    square = reshape([1, 2, 3, 4], [2, 2])
    shifted = 0
    call saxpy%launch([3], shifted, transpose(square), 1, stat=stat)
    call check(stat /= 0 .or. all(nint(shifted) == [1, 3, 2]), "a transpose")

    ! A compiler may pass a copy of a section with gaps, which is right too.
    grid = 0
    call saxpy%launch([3], grid(2, :3), x, 1, stat=stat)
    call check(stat /= 0 .or. all(nint(grid(2, :3)) == [1, 2, 3]), "a row")
    call check(nint(sum(grid)) == merge(6, 0, stat == 0), "the row's neighbours")
    call saxpy%launch([3], y, x, 1, stat=stat)
    call check(stat /= 0 .and. index(yoke_last_error(), "got float64") > 0, "a wrong kind")

    call ctx%buffer(buffer, x)
    call buffer%write(-x)
    call saxpy%launch([3], buffer, x, 3)
    call buffer%read(shifted)
    call check(all(nint(shifted) == [2, 4, 6]), "a buffer")
    call buffer%read(y, stat)
    call check(stat /= 0 .and. index(yoke_last_error(), "kind and size") > 0, "a wrong array for a buffer")
    call buffer%release()
    call ctx%close()
contains
    subroutine check(right, name)
        logical, intent(in) :: right
        character(*), intent(in) :: name
        if (.not. right) error stop name
    end subroutine
end program
