// What Octave's MEX interface cannot do with objects of old-style classes, done through the
// interpreter's own C++ interface. binding.h describes the functions.
#include <octave/oct.h>

#include <octave/interpreter.h>
#include <octave/mxarray.h>
#include <octave/ov-class.h>

// binding.h and mex.h cannot be included beside mxarray.h.
extern "C" {
mxArray *mxCreateCellMatrix(mwSize rows, mwSize columns);
void mxSetCell(mxArray *cell, mwIndex index, mxArray *value);
mxArray *mxGetCell(const mxArray *cell, mwIndex index);
bool names_kernel(double id, const char *name);
}

namespace {

// An object that takes over its own indexing from Octave, for two reasons. A launch skips the
// class's subsref.m, which would take as long as all the rest of it. And for x.f (...), Octave asks
// subsref.m for numel (x) results, whatever the caller wants.
class indexed_object : public octave_class {
  public:
    explicit indexed_object(const octave_value &plain)
        : octave_class(dynamic_cast<const octave_class &>(plain.get_rep())),
          fields(plain.map_value()), id(fields.contents("id").checkelem(0).double_value()) {
    }

    octave_base_value *clone() const override {
        return new indexed_object(*this);
    }

    octave_value_list subsref(const std::string &type, const std::list<octave_value_list> &index,
                              int wanted) override {
        std::string name = type[0] == '.' ? index.front()(0).string_value() : "";
        if (type == "(" && class_name() == "yoke_kernel")
            return call("__yoke__", ovl("kernel_launch", self()).append(index.back()), wanted);
        if (type == ".(" && names_kernel(id, name.c_str()))
            return call("__yoke__", ovl("program_launch", self(), name).append(index.back()),
                        wanted);
        if (type[0] != '.' || fields.contains(name))
            return octave_class::subsref(type, index, wanted);
        octave_value_list results =
            call("subsref", ovl(self(), make_idx_args(type, index, "subsref")), wanted);
        return results.length() > 1 ? ovl(octave_value(results)) : results;
    }

  private:
    octave_value self() {
        return octave_value(this, true);
    }

    static octave_value_list call(const char *name, const octave_value_list &args, int wanted) {
        return octave::interpreter::the_interpreter()->feval(name, args, wanted);
    }

    octave_map fields;
    double id;
};

octave_value field_of(const mxArray *object, const char *name) {
    const octave_map fields = mxArray::as_octave_value(object).map_value();
    return fields.contents(name).checkelem(0);
}

} // namespace

extern "C" void check_octave_version() {
    octave::check_version(OCTAVE_API_VERSION, "__yoke__");
}

extern "C" mxArray *object_with_indexing(const mxArray *object) {
    octave_value made(new indexed_object(mxArray::as_octave_value(object)));
    // Octave frees the cell when the MEX call ends, and its element with it.
    mxArray *cell = mxCreateCellMatrix(1, 1);
    mxSetCell(cell, 0, new mxArray(true, made));
    return mxGetCell(cell, 0);
}

extern "C" double object_id(const mxArray *object) {
    return field_of(object, "id").double_value();
}

extern "C" void object_store(const mxArray *object, const mxArray *value) {
    const Cell cell = field_of(object, "values").cell_value();
    const_cast<octave_value &>(cell.checkelem(0)) = mxArray::as_octave_value(value);
}
