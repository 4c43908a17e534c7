"""What this build and this machine offer."""
import keyword
from dataclasses import dataclass

from . import _native


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    """The keyword argument."""
    placeholder: str
    """The kind of value, such as "N" or "HEX"; empty for a flag."""
    help: str
    is_required: bool
    is_repeatable: bool
    """Whether it takes a list of values."""


@dataclass(frozen=True, slots=True)
class Device:
    id: str
    """A value for the option `device`."""
    name: str
    is_gpu: bool


def list_formats() -> list[str]:
    """Returns the values that `format` accepts."""
    return _native.list_formats()


def list_options(format: str = "search") -> list[Option]:
    """Returns the options of `format`, with the run options last."""
    return [Option(name.replace("-", "_") + ("_" if keyword.iskeyword(name) else ""), placeholder, help,
                   is_required, is_repeatable)
            for name, placeholder, help, is_required, is_repeatable in _native.list_options(format)]


def list_devices() -> list[Device]:
    """Returns the CUDA and OpenCL devices. The first call loads the drivers, which can take seconds."""
    return [Device(*device) for device in _native.list_devices()]


def list_backends() -> list[str]:
    """Returns the values that the option `backend` accepts on this processor, best first."""
    return _native.list_backends()
