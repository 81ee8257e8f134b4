## The fields of every object.  ID names a slot in the MEX file's table, which
## `guard` frees when the last copy of the object is cleared.  `values` comes
## first, as yoke_internal.saved needs.

function s = fields (id = 0, dims = [0, 0])
  s = struct ("values", {cell(1)}, "id", id, "dims", dims,
              "guard", onCleanup (@() __yoke__ ("delete", id)));
endfunction
