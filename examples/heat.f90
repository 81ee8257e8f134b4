! Heat spreads over a plate. Usage: heat FOLDER, where FOLDER has heat.cl and heat.comp.
program heat_example
    use yoke
    implicit none
    integer, parameter :: width = 256, height = 128, steps = 200
    real, parameter :: rate = 0.2
    real :: plate(width, height), expected(width, height)
    type(yoke_context) :: ctx
    type(yoke_program) :: prog
    type(yoke_kernel) :: heat
    type(yoke_buffer) :: u, v
    character(4096) :: folder = "."
    integer :: step

    if (command_argument_count() > 0) call get_command_argument(1, folder)
    plate = 0
    plate(100:150, 40:80) = 100
    expected = plate

    call ctx%open()
    call ctx%load(prog, trim(folder)//"/heat.cl", variant=trim(folder)//"/heat.comp")
    call prog%kernel(heat, "heat")
    call ctx%buffer(u, plate)
    call ctx%buffer(v, plate)
    call ctx%begin_compute("heat")
    do step = 1, steps, 2
        call heat%launch([width, height], u, v, width, height, rate)
        call heat%launch([width, height], v, u, width, height, rate)
    end do
    call ctx%end_compute()
    call u%read(plate)
    call ctx%close()

    do step = 1, steps
        associate (e => expected, w => width, h => height)
            e(2:w - 1, 2:h - 1) = e(2:w - 1, 2:h - 1) + rate*(e(:w - 2, 2:h - 1) + e(3:, 2:h - 1) &
                                  + e(2:w - 1, :h - 2) + e(2:w - 1, 3:) - 4*e(2:w - 1, 2:h - 1))
        end associate
    end do
    if (.not. all(abs(plate - expected) < 1e-2)) error stop "check:   WRONG"
    print "(a, es8.1, a)", "check:   right (largest error:", maxval(abs(plate - expected)), ")"
end program
