// The function __yoke_interpreter__ (command, ...): what neither Octave's language nor its MEX
// interface can do. It makes up for two faults in Octave's support of old-style classes.
#include <octave/oct.h>

#include <octave/interpreter.h>
#include <octave/ov-builtin.h>

namespace {

// For [a, b] = x.f (...), Octave 7 tells subsref that one result is wanted. But if subsref returns
// a function, and not a mere handle, Octave calls that next, with the right number. This is such a
// function: it hands out the results that the work has given.
class pending_results : public octave_builtin {
  public:
    pending_results(octave::interpreter &interpreter, const std::string &name, bool is_quiet,
                    const octave_value_list &values)
        : octave_builtin(hand_out, name), interpreter(interpreter), is_quiet(is_quiet),
          values(values) {
        latest = this;
    }

    // For x.f (...)(end).
    dim_vector dims() const override {
        Array<octave_idx_type> size =
            interpreter.feval("size", values.slice(0, 1), 1)(0).octave_idx_type_vector_value();
        dim_vector result = dim_vector::alloc(static_cast<int>(size.numel()));
        for (int i = 0; i < size.numel(); i++)
            result(i) = size(i);
        return result;
    }

  private:
    static octave_value_list hand_out(const octave_value_list &, int wanted) {
        int count = static_cast<int>(latest->values.length());
        if (wanted > count)
            error_with_id("yoke:argument",
                          "%s returns the %d parameters that it writes, but the call asks for %d",
                          latest->name().c_str(), count, wanted);
        return latest->values.slice(0, wanted ? wanted : count && !latest->is_quiet);
    }

    static inline pending_results *latest;
    octave::interpreter &interpreter;
    bool is_quiet;
    octave_value_list values;
};

} // namespace

// ("cell", values...) is {values...}, which the MEX interface cannot make of objects.
// ("pending", name, whether a statement gets no `ans`, values...) is a cell of one pending_results.
// ("store", cell, value) puts the value in the cell itself, for every copy of it to see. Except in
// MAT files, `save` writes an object's own fields, and not those that saveobj returns.
DEFMETHOD_DLD(__yoke_interpreter__, interpreter, args, , "A part of yoke: see `help yoke`.") {
    octave_idx_type count = args.length();
    std::string command = count ? args(0).string_value() : "";
    if (command == "cell")
        return ovl(Cell(args.slice(1, count - 1)));
    if (command == "pending" && count >= 3)
        return ovl(Cell(octave_value(new pending_results(
            interpreter, args(1).string_value(), args(2).bool_value(), args.slice(3, count - 3)))));
    if (command != "store" || count != 3 || !args(1).iscell() || args(1).numel() != 1)
        print_usage();
    const Cell cell = args(1).cell_value();
    *const_cast<octave_value *>(cell.data()) = args(2);
    return ovl();
}
