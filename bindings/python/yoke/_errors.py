"""The exceptions, and which of the library's statuses raises which."""


class Error(Exception):
    """Any failure of yoke's.

    `status` is the C library's name for it, and `native` the driver's own code, or 0.
    """

    status = "YOKE_ERROR_STATE"
    native = 0


class ConfigError(Error):
    """A bad key, value or config file."""

    status = "YOKE_ERROR_CONFIG"


class BuildError(Error):
    """A program does not compile, link or load. The message holds the compiler's log."""

    status = "YOKE_ERROR_BUILD"


class ArgumentError(Error):
    """A bad argument, to a call or to a kernel."""

    status = "YOKE_ERROR_ARGUMENT"


class NotFoundError(ArgumentError, AttributeError, KeyError):
    """No such kernel, global or attribute. It lets hasattr() and Mapping.get() work."""

    status = "YOKE_ERROR_NOT_FOUND"

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the message in quotes


class DeviceError(Error):
    """A device is missing, full, lost or lacks a feature, or its work failed."""

    status = "YOKE_ERROR_DEVICE"


class ArrayValueError(ArgumentError, ValueError):
    """A shape or another value that does not suit an array operation."""


class ArrayTypeError(ArgumentError, TypeError):
    """An element type that does not suit an array operation."""

    status = "YOKE_ERROR_TYPE"


class ArrayIndexError(ArgumentError, IndexError, ValueError):
    """An index or an axis is out of range. Like NumPy's AxisError, it is of both built-in kinds."""

    status = "YOKE_ERROR_INDEX"


class ArrayOverflowError(ArgumentError, OverflowError):
    """A number does not fit the type of the array that it meets."""

    status = "YOKE_ERROR_RANGE"


_CLASSES = {
    **{c.status: c for c in (ArrayTypeError, ArrayIndexError, ArrayOverflowError)},
    **{c.status: c for c in (ConfigError, BuildError, ArgumentError, NotFoundError, DeviceError)},
    "YOKE_ERROR_NO_DEVICE": DeviceError,
    "YOKE_ERROR_DEVICE_LOST": DeviceError,
    "YOKE_ERROR_DEVICE_MEMORY": DeviceError,
    "YOKE_ERROR_DATA_LOST": DeviceError,
    "YOKE_ERROR_UNSUPPORTED": DeviceError,
}


def make_error(status: str, message: str, native: int) -> Error:
    if status == "YOKE_ERROR_FORKED":
        message += '; in Python, start processes with multiprocessing.get_context("spawn")'
    elif message.endswith("marked as local"):
        message += ": yoke.local(nbytes)"
    error = _CLASSES.get(status, Error)(message)
    error.status, error.native = status, native
    return error


def make_array_error(status: str, message: str, native: int) -> Error:
    if status == ArgumentError.status:
        return ArrayValueError(message)
    return make_error(status, message, native)
