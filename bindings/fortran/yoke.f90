! yoke for Fortran 2018. Compilers cannot read each other's modules, so this file is installed as
! source: compile it with your program, and link with -lyoke.
!
!     call ctx%open()
!     call ctx%load(prog, "saxpy.cl")
!     call prog%kernel(saxpy, "saxpy")
!     call saxpy%launch([n], y, x, 2.0)
!     call ctx%close()
!
! Each call takes an optional `stat`, which gets 0 or a yoke_status of yoke/types.h, whose message
! is yoke_last_error(). Without `stat`, a failure stops the program with that message. Closing the
! context closes all that it made. Each type's `handle` is the pointer that yoke.h's calls take.
! Threads may share these objects, but the module keeps its own error message in one variable, so
! use `stat` on one thread at a time.
module yoke
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: yoke_context, yoke_program, yoke_kernel, yoke_buffer, yoke_local, yoke_last_error

    ! The values of yoke/types.h and yoke/yoke.h, which never change.
    integer(c_int), parameter :: error_argument = 3, param_value = 2
    integer(c_int), parameter :: arg_buffer = 1, arg_vector = 5, arg_bytes = 6, arg_local = 7, arg_array = 8
    integer(c_int32_t), parameter :: type_bool = 1, type_i8 = 2, type_i16 = 4, type_i32 = 6, type_i64 = 8
    integer(c_int32_t), parameter :: type_f32 = 11, type_f64 = 12, type_c64 = 13, type_c128 = 14
    integer, parameter :: struct_bit = 31, max_axes = 8, max_args = 16

    type :: yoke_context
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: open => context_open
        procedure :: close => context_close
        procedure :: finish => context_finish
        procedure :: load => context_load
        procedure :: program => context_program
        procedure :: buffer => context_buffer
        procedure :: begin_compute => context_begin_compute
        procedure :: end_compute => context_end_compute
    end type

    type :: yoke_program
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: kernel => program_kernel
    end type

    type :: yoke_kernel
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: launch => kernel_launch
    end type

    type, bind(c) :: c_layout
        integer(c_size_t) :: struct_size = 0
        type(c_ptr) :: name = c_null_ptr, type_name = c_null_ptr, tag = c_null_ptr, fields = c_null_ptr
        integer(c_int32_t) :: field_count = 0, type = 0, flags = 0, axes = 0
        integer(c_int64_t) :: shape(max_axes) = 0, strides(max_axes) = 0, offset = 0, size = 0
    end type

    type :: yoke_buffer
        type(c_ptr) :: handle = c_null_ptr
        type(c_layout), private :: layout
    contains
        procedure :: read => buffer_read
        procedure :: write => buffer_write
        procedure :: release => buffer_release
    end type

    ! The argument for a pointer to local memory: yoke_local(bytes).
    type :: yoke_local
        integer :: bytes
    end type

    type, bind(c) :: c_arg
        integer(c_size_t) :: struct_size = 0
        integer(c_int) :: kind = 0
        integer(c_int32_t) :: marks = 0
        type(c_ptr) :: name = c_null_ptr, data = c_null_ptr
        integer(c_size_t) :: count = 0
        integer(c_int32_t) :: type = 0
        type(c_ptr) :: layout = c_null_ptr
    end type

    ! These four hold only the first fields of their structs; `struct_size` tells yoke so.
    type, bind(c) :: c_geometry
        integer(c_size_t) :: struct_size = 0
        integer(c_int32_t) :: dims = 0, flags = 0
        integer(c_int64_t) :: size(3) = 1, group(3) = 0, offset(3) = 0, shared_bytes = 0
    end type

    type, bind(c) :: c_param
        integer(c_size_t) :: struct_size = 0
        type(c_ptr) :: name = c_null_ptr, type_name = c_null_ptr
        integer(c_int) :: kind = 0, access = 0
    end type

    type, bind(c) :: c_program_params
        integer(c_size_t) :: struct_size = 0
        type(c_ptr) :: sources = c_null_ptr
        integer(c_size_t) :: source_count = 0
        type(c_ptr) :: options = c_null_ptr
    end type

    type, bind(c) :: c_source
        integer(c_size_t) :: struct_size = 0
        type(c_ptr) :: path = c_null_ptr
    end type

    ! A Fortran value or array, as yoke sees it.
    type :: memory
        type(c_ptr) :: data = c_null_ptr
        integer(c_size_t) :: count = 0
        type(c_layout) :: layout
        character(:), allocatable :: problem
    end type

    ! The message of a failure that this module found itself; else the library has it.
    character(:), allocatable :: own_error

    abstract interface
        integer(c_int) function c_action(handle) bind(c)
            import
            type(c_ptr), value :: handle
        end function
        integer(c_int) function c_transfer(buffer, start, count, data) bind(c)
            import
            type(c_ptr), value :: buffer, data
            integer(c_size_t), value :: start, count
        end function
    end interface
    procedure(c_action), bind(c, name="yoke_context_close") :: c_context_close
    procedure(c_action), bind(c, name="yoke_context_finish") :: c_context_finish
    procedure(c_action), bind(c, name="yoke_compute_end") :: c_compute_end
    procedure(c_action), bind(c, name="yoke_buffer_release") :: c_buffer_release
    procedure(c_transfer), bind(c, name="yoke_buffer_read") :: c_buffer_read
    procedure(c_transfer), bind(c, name="yoke_buffer_write") :: c_buffer_write

    interface
        type(c_ptr) function c_last_error() bind(c, name="yoke_last_error")
            import
        end function
        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function c_context_open(options, context) bind(c, name="yoke_context_open")
            import
            character(kind=c_char), intent(in) :: options(*)
            type(c_ptr), intent(out) :: context
        end function
        integer(c_int) function c_compute_begin(context, name) bind(c, name="yoke_compute_begin")
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_program_create(context, params, program) bind(c, name="yoke_program_create")
            import
            type(c_ptr), value :: context
            type(c_program_params), intent(in) :: params
            type(c_ptr), intent(out) :: program
        end function
        integer(c_int) function c_program_from_source(context, text, language, options, program) &
            bind(c, name="yoke_program_from_source")
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: text(*), language(*), options(*)
            type(c_ptr), intent(out) :: program
        end function
        integer(c_int) function c_program_kernel(program, name, kernel) bind(c, name="yoke_program_kernel")
            import
            type(c_ptr), value :: program
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), intent(out) :: kernel
        end function
        integer(c_int) function c_kernel_param(kernel, index, param) bind(c, name="yoke_kernel_param")
            import
            type(c_ptr), value :: kernel
            integer(c_size_t), value :: index
            type(c_param), intent(inout) :: param
        end function
        integer(c_int) function c_buffer_from(context, data, count, type, buffer) bind(c, name="yoke_buffer_from")
            import
            type(c_ptr), value :: context, data
            integer(c_size_t), value :: count
            integer(c_int32_t), value :: type
            type(c_ptr), intent(out) :: buffer
        end function
        integer(c_int) function c_launch(kernel, queue, geometry, args, count) bind(c, name="yoke_launch")
            import
            type(c_ptr), value :: kernel, queue
            type(c_geometry), intent(in) :: geometry
            type(c_arg), intent(in) :: args(*)
            integer(c_size_t), value :: count
        end function
    end interface

contains

    ! ---- Errors and strings ----

    function yoke_last_error() result(message)
        character(:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        if (allocated(own_error)) then
            message = own_error
        else
            call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
            allocate (character(size(letters)) :: message)
            message = transfer(letters, message)
        end if
    end function

    subroutine report(status, stat)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        character(:), allocatable :: message
        if (status /= 0 .and. allocated(own_error)) deallocate (own_error)
        if (present(stat)) then
            stat = status
        else if (status /= 0) then
            message = yoke_last_error()
            error stop message
        end if
    end subroutine

    subroutine refuse(message, stat)
        character(*), intent(in) :: message
        integer, intent(out), optional :: stat
        if (.not. present(stat)) error stop message
        own_error = message
        stat = error_argument
    end subroutine

    function c_text(text, default) result(terminated)
        character(*), intent(in), optional :: text, default
        character(:, kind=c_char), allocatable :: terminated
        terminated = c_null_char
        if (present(default)) terminated = default//c_null_char
        if (present(text)) terminated = trim(text)//c_null_char
    end function

    ! ---- Values and arrays ----

    type(c_ptr) function address_of(element)
        type(*), intent(in), target :: element
        address_of = c_loc(element)
    end function

    ! 0 for a type that no kernel has.
    integer(c_int32_t) function type_of(element)
        class(*), intent(in) :: element
        select type (element)
        type is (logical(c_bool)); type_of = type_bool
        type is (integer(c_int8_t)); type_of = type_i8
        type is (integer(c_int16_t)); type_of = type_i16
        type is (integer(c_int32_t)); type_of = type_i32
        type is (integer(c_int64_t)); type_of = type_i64
        type is (real(c_float)); type_of = type_f32
        type is (real(c_double)); type_of = type_f64
        type is (complex(c_float_complex)); type_of = type_c64
        type is (complex(c_double_complex)); type_of = type_c128
        type is (logical); type_of = 0
        type is (character(*)); type_of = 0
        class default; type_of = ibset(storage_size(element, c_int32_t)/8, struct_bit)
        end select
    end function

    subroutine describe_element(element, found)
        class(*), intent(in), target :: element
        type(memory), intent(out) :: found
        found%data = address_of(element)
        found%layout%type = type_of(element)
        found%layout%size = storage_size(element)/8
    end subroutine

    ! The element that is `steps` past the first. gfortran keeps the caller's lower bounds here.
    subroutine describe_at(value, steps, found)
        class(*), intent(in), target :: value(..)
        integer, intent(in) :: steps(:)
        type(memory), intent(out) :: found
        integer :: i(size(steps))
        select rank (v => value)
        rank (0); call describe_element(v, found)
        rank (1); i = lbound(v) + steps; call describe_element(v(i(1)), found)
        rank (2); i = lbound(v) + steps; call describe_element(v(i(1), i(2)), found)
        rank (3); i = lbound(v) + steps; call describe_element(v(i(1), i(2), i(3)), found)
        rank (4); i = lbound(v) + steps; call describe_element(v(i(1), i(2), i(3), i(4)), found)
        rank (5); i = lbound(v) + steps; call describe_element(v(i(1), i(2), i(3), i(4), i(5)), found)
        rank (6); i = lbound(v) + steps; call describe_element(v(i(1), i(2), i(3), i(4), i(5), i(6)), found)
        rank (7); i = lbound(v) + steps; call describe_element(v(i(1), i(2), i(3), i(4), i(5), i(6), i(7)), found)
        end select
    end subroutine

    ! gfortran's is_contiguous is true of every class(*) array, so each dimension's step is measured.
    subroutine describe(value, found)
        class(*), intent(in), target :: value(..)
        type(memory), intent(out) :: found
        type(memory) :: next
        integer(c_int64_t) :: n(rank(value))
        integer(c_intptr_t) :: step
        integer :: d, i
        n = shape(value, c_int64_t)
        if (rank(value) > 7 .or. any(n <= 0)) then
            found%problem = "an array that is empty, is of assumed size, or has more than 7 dimensions"
            return
        end if
        call describe_at(value, [(0, i=1, size(n))], found)
        do d = 1, size(n)
            if (n(d) == 1) cycle
            call describe_at(value, [(merge(1, 0, i == d), i=1, size(n))], next)
            step = transfer(next%data, step) - transfer(found%data, step)
            if (step /= product(n(:d - 1))*found%layout%size) &
                found%problem = "an array that is not contiguous; copy it to one that is"
        end do
        if (found%layout%type == 0) found%problem = "text or a default logical; use numbers, or logical(c_bool)"
        found%count = product(n)
        found%layout%struct_size = c_sizeof(found%layout)
        found%layout%size = found%layout%size*found%count
        found%layout%axes = size(n)
        found%layout%shape(:size(n)) = n(size(n):1:-1) ! yoke lists the slowest axis first
    end subroutine

    ! ---- Contexts and programs ----

    ! `options` as in C: "backend=mock, profile=on".
    subroutine context_open(self, options, stat)
        class(yoke_context), intent(out) :: self
        character(*), intent(in), optional :: options
        integer, intent(out), optional :: stat
        call report(c_context_open(c_text(options), self%handle), stat)
    end subroutine

    subroutine context_close(self, stat)
        class(yoke_context), intent(inout) :: self
        integer, intent(out), optional :: stat
        call report(c_context_close(self%handle), stat)
        self%handle = c_null_ptr
    end subroutine

    subroutine context_finish(self, stat)
        class(yoke_context), intent(in) :: self
        integer, intent(out), optional :: stat
        call report(c_context_finish(self%handle), stat)
    end subroutine

    ! Between these two, a loop's launches are batched. The end waits for them.
    subroutine context_begin_compute(self, name, stat)
        class(yoke_context), intent(in) :: self
        character(*), intent(in), optional :: name
        integer, intent(out), optional :: stat
        call report(c_compute_begin(self%handle, c_text(name, "compute")), stat)
    end subroutine

    subroutine context_end_compute(self, stat)
        class(yoke_context), intent(in) :: self
        integer, intent(out), optional :: stat
        call report(c_compute_end(self%handle), stat)
    end subroutine

    ! `variant` is a file with the same kernels, for the devices that do not take the first.
    subroutine context_load(self, program, path, variant, options, stat)
        class(yoke_context), intent(in) :: self
        type(yoke_program), intent(out) :: program
        character(*), intent(in) :: path
        character(*), intent(in), optional :: variant, options
        integer, intent(out), optional :: stat
        character(:, kind=c_char), allocatable, target :: first, second, words
        type(c_source), target :: sources(2)
        type(c_program_params) :: params
        first = c_text(path)
        second = c_text(variant)
        words = c_text(options)
        sources = [c_source(c_sizeof(sources(1)), c_loc(first)), c_source(c_sizeof(sources(1)), c_loc(second))]
        params = c_program_params(c_sizeof(params), c_loc(sources), merge(2, 1, present(variant)), c_loc(words))
        call report(c_program_create(self%handle, params, program%handle), stat)
    end subroutine

    subroutine context_program(self, program, text, language, options, stat)
        class(yoke_context), intent(in) :: self
        type(yoke_program), intent(out) :: program
        character(*), intent(in) :: text
        character(*), intent(in), optional :: language, options
        integer, intent(out), optional :: stat
        call report(c_program_from_source(self%handle, c_text(text), c_text(language, "opencl"), &
                                          c_text(options), program%handle), stat)
    end subroutine

    subroutine program_kernel(self, kernel, name, stat)
        class(yoke_program), intent(in) :: self
        type(yoke_kernel), intent(out) :: kernel
        character(*), intent(in) :: name
        integer, intent(out), optional :: stat
        call report(c_program_kernel(self%handle, c_text(name), kernel%handle), stat)
    end subroutine

    ! ---- Buffers ----

    ! Makes a buffer with a copy of the array.
    subroutine context_buffer(self, buffer, array, stat)
        class(yoke_context), intent(in) :: self
        type(yoke_buffer), intent(out) :: buffer
        class(*), intent(in), target :: array(..)
        integer, intent(out), optional :: stat
        type(memory) :: found
        call describe(array, found)
        buffer%layout = found%layout
        if (allocated(found%problem)) then
            call refuse("cannot make a buffer of "//found%problem, stat)
        else
            call report(c_buffer_from(self%handle, found%data, found%count, found%layout%type, buffer%handle), stat)
        end if
    end subroutine

    subroutine transfer_all(self, array, move, stat)
        class(yoke_buffer), intent(in) :: self
        class(*), target :: array(..)
        procedure(c_transfer) :: move
        integer, intent(out), optional :: stat
        type(memory) :: found
        call describe(array, found)
        if (allocated(found%problem)) then
            call refuse("a buffer cannot be read or written with "//found%problem, stat)
        else if (found%layout%type /= self%layout%type .or. &
                 found%count /= product(self%layout%shape(:self%layout%axes))) then
            call refuse("the array must have the type, kind and size of the one that the buffer was made from", stat)
        else
            call report(move(self%handle, 0_c_size_t, found%count, found%data), stat)
        end if
    end subroutine

    subroutine buffer_read(self, array, stat)
        class(yoke_buffer), intent(in) :: self
        class(*), intent(inout), target :: array(..)
        integer, intent(out), optional :: stat
        call transfer_all(self, array, c_buffer_read, stat)
    end subroutine

    subroutine buffer_write(self, array, stat)
        class(yoke_buffer), intent(in) :: self
        class(*), target :: array(..)
        integer, intent(out), optional :: stat
        call transfer_all(self, array, c_buffer_write, stat)
    end subroutine

    subroutine buffer_release(self, stat)
        class(yoke_buffer), intent(inout) :: self
        integer, intent(out), optional :: stat
        call report(c_buffer_release(self%handle), stat)
        self%handle = c_null_ptr
    end subroutine

    ! ---- Launches ----

    subroutine convert_scalar(value, found, arg)
        class(*), intent(in) :: value
        type(memory), intent(inout) :: found
        type(c_arg), intent(inout) :: arg
        select type (value)
        type is (yoke_buffer)
            arg%kind = arg_buffer
            arg%data = value%handle
            found%layout = value%layout
        type is (yoke_local)
            arg%kind = arg_local
            arg%count = value%bytes
        end select
    end subroutine

    subroutine convert(kernel, index, value, found, arg)
        type(c_ptr), intent(in) :: kernel
        integer, intent(in) :: index
        class(*), target :: value(..)
        type(memory), intent(out), target :: found
        type(c_arg), intent(out) :: arg
        type(c_param) :: param
        call describe(value, found)
        arg = c_arg(c_sizeof(arg), arg_array, 0, c_null_ptr, found%data, found%count, found%layout%type, &
                    c_loc(found%layout))
        param%struct_size = c_sizeof(param)
        if (c_kernel_param(kernel, int(index - 1, c_size_t), param) /= 0) return
        if (param%kind == param_value .or. rank(value) == 0) arg%kind = arg_vector
        if (arg%kind == arg_vector .and. btest(arg%type, struct_bit)) then
            arg%kind = arg_bytes
            arg%count = arg%count*ibclr(arg%type, struct_bit)
        end if
        select rank (value)
        rank (0); call convert_scalar(value, found, arg)
        end select
    end subroutine

    ! `items` and `group` have 1 to 3 numbers, the first for an array's first dimension. Each argument
    ! is a number, an array, a bind(c) type, a buffer or a yoke_local. Arrays hold the results on return.
    subroutine kernel_launch(self, items, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, &
                             group, stat)
        class(yoke_kernel), intent(in) :: self
        integer, intent(in) :: items(:)
        class(*), dimension(..), optional, target :: a1, a2, a3, a4, a5, a6, a7, a8
        class(*), dimension(..), optional, target :: a9, a10, a11, a12, a13, a14, a15, a16
        integer, intent(in), optional :: group(:)
        integer, intent(out), optional :: stat
        type(memory), target :: found(max_args)
        type(c_arg) :: args(max_args)
        type(c_geometry) :: geometry
        integer :: count, i
        character(2) :: number
        count = 0
        if (present(a1)) call add(a1)
        if (present(a2)) call add(a2)
        if (present(a3)) call add(a3)
        if (present(a4)) call add(a4)
        if (present(a5)) call add(a5)
        if (present(a6)) call add(a6)
        if (present(a7)) call add(a7)
        if (present(a8)) call add(a8)
        if (present(a9)) call add(a9)
        if (present(a10)) call add(a10)
        if (present(a11)) call add(a11)
        if (present(a12)) call add(a12)
        if (present(a13)) call add(a13)
        if (present(a14)) call add(a14)
        if (present(a15)) call add(a15)
        if (present(a16)) call add(a16)
        do i = 1, count
            if (.not. allocated(found(i)%problem)) cycle
            write (number, "(i0)") i
            call refuse("the kernel's argument "//trim(number)//" is "//found(i)%problem, stat)
            return
        end do
        geometry%struct_size = c_sizeof(geometry)
        geometry%dims = size(items)
        geometry%size(:min(3, size(items))) = items(:min(3, size(items)))
        if (present(group)) then
            if (size(group) /= size(items)) then
                call refuse("the group needs as many numbers as the size has", stat)
                return
            end if
            geometry%group(:min(3, size(group))) = group(:min(3, size(group)))
        end if
        call report(c_launch(self%handle, c_null_ptr, geometry, args, int(count, c_size_t)), stat)
    contains
        subroutine add(value)
            class(*), target :: value(..)
            count = count + 1
            call convert(self%handle, count, value, found(count), args(count))
        end subroutine
    end subroutine

end module
