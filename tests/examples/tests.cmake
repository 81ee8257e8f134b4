# example(PROGRAM WHERE PATTERN [LABELS ...] [ENV ...] [ARGS ...])
function(example program where pattern)
  cmake_parse_arguments(PARSE_ARGV 3 the "" "" "LABELS;ENV;ARGS")
  yoke_test(example-${program}-${where} LABELS ${the_LABELS} ENV ${the_ENV} COMMAND
    bash ${SRC}/tests/examples/expect.sh ${pattern} ${BUILD}/examples/${program} ${the_ARGS})
endfunction()

set(right "check: +right")
set(once "copies: +1 up, 1 down")

if(BUILD_EXAMPLES AND BUILD_OPENCL)
  example(heat opencl "copies: +0 up, 0 down" ENV YOKE_BACKEND=opencl YOKE_DEVICE=cpu)
  example(heat opencl-gpu ${right} LABELS gpu ENV YOKE_BACKEND=opencl YOKE_DEVICE=gpu)
  foreach(program rotate mandelbrot life black_scholes nbody conjugate_gradients)
    example(${program} opencl ${right} ENV YOKE_BACKEND=opencl)
  endforeach()
  example(matmul opencl ${right} ENV YOKE_BACKEND=opencl ARGS 256)
  if(BUILD_MOCK)
    example(heat mock ${once} ENV YOKE_BACKEND=mock)
    example(rotate mock ${right} ENV YOKE_BACKEND=mock)
    example(life mock "downloads +1 +200" ENV YOKE_BACKEND=mock)
    example(black_scholes mock "chunks: +2[0-9]" ENV YOKE_BACKEND=mock)
    example(heat_two_devices mock "moved: +2 rows" ENV YOKE_BACKEND=mock YOKE_MOCK_DEVICES=2)
  endif()
  if(BUILD_SPIRV)
    example(heat_two_devices opencl-spirv ${right} ENV YOKE_SPIRV_VALIDATE=on ARGS opencl:0 spirv:0)
  endif()
  if(BUILD_MOCK AND BUILD_MPI)
    yoke_test(example-heat_mpi
      ENV YOKE_BACKEND=mock YOKE_MOCK_DEVICES=4 YOKE_INFO=on
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
        OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=false
      COMMAND bash ${SRC}/tests/examples/expect.sh "mock:3"
        mpirun --oversubscribe -n 4 ${BUILD}/examples/heat_mpi)
  endif()
endif()

if(BUILD_EXAMPLES AND BUILD_SPIRV)
  example(heat spirv ${right} ENV YOKE_BACKEND=spirv YOKE_SPIRV_VALIDATE=on)
  example(heat spirv-glsl ${right} ENV YOKE_BACKEND=spirv ARGS ${SRC}/examples/heat.comp)
  example(rotate spirv ${right} ENV YOKE_BACKEND=spirv YOKE_SPIRV_VALIDATE=on)
  example(rotate spirv-gpu ${right} LABELS gpu ENV YOKE_BACKEND=spirv YOKE_DEVICE=gpu)
  foreach(program mandelbrot life black_scholes nbody conjugate_gradients)
    example(${program} spirv ${right} LABELS long ENV YOKE_BACKEND=spirv YOKE_DEVICE=cpu)
    example(${program} spirv-gpu ${right} LABELS gpu ENV YOKE_BACKEND=spirv YOKE_DEVICE=gpu)
  endforeach()
  example(matmul spirv ${right} ENV YOKE_BACKEND=spirv YOKE_DEVICE=cpu ARGS 256)
  example(matmul spirv-gpu ${right} LABELS gpu ENV YOKE_BACKEND=spirv YOKE_DEVICE=gpu)
  example(heat spirv-gpu ${once} LABELS gpu ENV YOKE_BACKEND=spirv YOKE_DEVICE=gpu)
endif()

if(BUILD_EXAMPLES AND BUILD_CUDA)
  example(heat cuda ${once} LABELS gpu ENV YOKE_BACKEND=cuda)
  foreach(program rotate mandelbrot life black_scholes nbody matmul conjugate_gradients)
    example(${program} cuda ${right} LABELS gpu ENV YOKE_BACKEND=cuda)
  endforeach()
endif()

if(BUILD_OCTAVE AND BUILD_SPIRV)
  yoke_test(example-heat.m-spirv ENV YOKE_BACKEND=spirv YOKE_DEVICE=cpu
    COMMAND bash ${SRC}/tests/examples/expect.sh "^27\\.2791"
      ${OCTAVE} --norc --no-history --quiet --path ${BUILD}/octave ${SRC}/examples/heat.m)
endif()
