## Many of Octave's functions take an object for a 1x1 struct. This looks for such wrong answers.

## The names in NAMES for which a function of ON_DEVICE differs from that of MATRIX, with no error.
%!function liars = liars_among (names, matrix, on_device, form)
%!  liars = {};
%!  for name = names
%!    try
%!      expected = form (str2func (name{1}), matrix);
%!      found = form (str2func (name{1}), on_device);
%!    catch
%!      continue;
%!    end_try_catch
%!    if (! agrees (gather (found), expected))
%!      liars(end+1) = name;
%!    endif
%!  endfor
%!endfunction

%!shared ctx, one, two
%! ctx = yoke.context ();
%! one = strsplit (["abs all any cellfun circshift columns conj ctranspose cummax cumsum diag ", ...
%!   "diff double find fix flip fliplr flipud full imag int8 iscell ischar iscolumn iscomplex ", ...
%!   "isdiag isempty isfinite isfloat ishermitian isindex isinf isinteger islogical ismatrix ", ...
%!   "isna isnan isnumeric isreal isrow isscalar issorted issparse issquare isstruct ", ...
%!   "issymmetric istril isvector length logical mat2str max mean median min mode ndims nnz ", ...
%!   "nonzeros norm not num2cell num2str numel nzmax prod range real rot90 rows shiftdim size ", ...
%!   "sizeof sort sortrows squeeze std sum sumsq trace transpose tril triu uminus unique ", ...
%!   "uplus var vec cumtrapz trapz meshgrid isprime sec deg2rad nextpow2 bounds center"]);
%! two = strsplit (["and cat dot eq ge horzcat isequal isequaln ismember kron lt max minus mod ", ...
%!   "ne or plus size_equal times union vertcat xor common_size idivide nthroot setdiff"]);

%!test  # a function of a buffer or a gpuArray gives what it gives for the matrix, or an error
%! warning ("off", "all", "local");
%! for matrix = {single([0 1 2; 5 4 3]), [3 1 2], 1, int8([2 0; 0 2]), [true; true], zeros(0, 3)}
%!   m = matrix{1};
%!   ## Each class and shape costs a gpuArray new kernels, and random_arrays.m tries those.
%!   objects = {ctx.buffer(m), gpuArray(m, ctx)};
%!   for object = objects(1:1 + (isa (m, "single") || isempty (m)))
%!     x = object{1};
%!     liars = [liars_among(one, m, x, @(f, x) f (x)), ...
%!              liars_among(two, m, x, @(f, x) f (x, x)), liars_among(two, m, x, @(f, x) f (m, x)), ...
%!              liars_among({"reshape", "repmat", "resize", "size"}, m, x, @(f, x) f (x, 1, 1)), ...
%!              liars_among({"arrayfun"}, m, x, @(f, x) f (@(v) v + 1, x)), ...
%!              liars_among({"permute"}, m, x, @(f, x) f (x, [2, 1]))];
%!     assert (isempty (liars), "wrong for %s %s: %s", class (x), mat2str (m), strjoin (liars));
%!   endfor
%! endfor
