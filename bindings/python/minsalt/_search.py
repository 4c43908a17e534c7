"""One search, and the verification of one salt."""
import os
from collections.abc import Callable
from typing import Any, Protocol

from . import _native
from ._results import Progress, Result, Verification

OptionValue = (str | bytes | bytearray | memoryview | int | float | os.PathLike[str] | list[Any] | tuple[Any, ...]
               | dict[str, Any] | None)

_PROGRESS_INTERVAL_SECONDS = 0.1


class StopEvent(Protocol):
    def is_set(self) -> bool: ...


def search(operand: OptionValue = None, /, *, format: str = "search", stop: StopEvent | None = None,
           on_progress: Callable[[Progress], object] | None = None, **options: OptionValue) -> Result:
    """Finds the least salt that meets the conditions, without holding the GIL.

    `operand` is the template, or the positional argument of another `format`. `options` are those of the command
    line, with `_` for `-` and `from_` for `from`; list_options() describes them, and None leaves one unset.

    `on_progress` runs on the calling thread about ten times a second. Setting `stop`, a threading.Event or
    multiprocessing.Event, ends the search with the status "stopped".

    Raises ValueError for invalid input, and OSError for a file that cannot be read or written. An exception that
    interrupts the search, such as KeyboardInterrupt, carries the position to resume from: see get_partial_result().
    """
    if stop is not None and not hasattr(stop, "is_set"):
        raise ValueError(f"invalid stop: expected an Event, not {type(stop).__name__}")
    if on_progress is not None and not callable(on_progress):
        raise ValueError(f"invalid on_progress: expected a callable, not {type(on_progress).__name__}")
    handle = _native.create_search(format, operand, options)
    try:
        report_time = _PROGRESS_INTERVAL_SECONDS
        while (result := _native.poll_search(handle)) is None:
            if stop is not None and stop.is_set():
                _native.stop_search(handle)
            progress = Progress(*_native.get_progress(handle))
            if on_progress is not None and progress.seconds >= report_time:
                report_time = progress.seconds + _PROGRESS_INTERVAL_SECONDS
                on_progress(progress)
        return result
    except BaseException as error:
        if (result := _native.stop_search(handle)) is not None:
            vars(error).update(next=result.next, _minsalt_result=result)
            if result.status == "stopped":
                error.add_note(_format_resume_hint(result, options.get("checkpoint") is not None))
        raise


def _format_resume_hint(result: Result, has_checkpoint: bool) -> str:
    hint = f"all salts below {result.next} are checked; resume with "
    if has_checkpoint:
        return hint + "the checkpoint"
    hint += f"from_={result.next}"
    if result.hits:
        hint += f", which omits the {len(result.hits)} hit(s) so far: get_partial_result() returns them"
    return hint


def get_partial_result(error: BaseException) -> Result | None:
    """Returns what search() had reached when `error` ended it, or None if it had not started."""
    return getattr(error, "_minsalt_result", None)


def verify(operand: OptionValue = None, /, *, salt: int, format: str = "search",
           **options: OptionValue) -> Verification:
    """Hashes `salt` with the reference implementation. The other arguments and the errors are those of search()."""
    return Verification(*_native.verify(format, operand, options, str(salt)))
