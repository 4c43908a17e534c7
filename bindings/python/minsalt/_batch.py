"""Many searches, with their results in the order of the jobs."""
from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any, Literal, overload

from . import _native
from ._results import Result
from ._search import OptionValue

Job = str | bytes | Mapping[str, Any]


@overload
def search_many(jobs: Iterable[Job], /, *, max_pending: int = ..., return_exceptions: Literal[False] = ...,
                **options: OptionValue) -> Generator[Result, None, None]: ...


@overload
def search_many(jobs: Iterable[Job], /, *, max_pending: int = ..., return_exceptions: Literal[True],
                **options: OptionValue) -> Generator[Result | Exception, None, None]: ...


def search_many(jobs: Iterable[Job], /, *, max_pending: int = 2048, return_exceptions: bool = False,
                **options: OptionValue) -> Generator[Result | Exception, None, None]:
    """Yields each job's result in order. Easy jobs run in parallel, and a hard one on every thread.

    A job is a template (or another format's operand), or a mapping of the options of search(), "format" and "id".
    Of `options`, the run options apply to the batch, with `timeout` for each job, and the rest are defaults.

    `jobs` is read on the consuming thread, at most `max_pending` jobs ahead. An invalid job's exception is raised in
    the job's position, or yielded there if `return_exceptions` is true. An exception that leaves the generator has
    the attribute `next`: the index of the first job whose result was not yielded.
    """
    if isinstance(jobs, str | bytes | Mapping):
        raise ValueError(f"invalid jobs: expected an iterable of jobs, not {type(jobs).__name__}")
    if max_pending < 1:
        raise ValueError(f"invalid max_pending {max_pending}: expected at least 1")
    settings = {name: options.pop(name) for name in list(options) if _native.is_run_option(name)}
    return _generate_results(iter(jobs), settings, options, max_pending, return_exceptions)


def _generate_results(jobs: Iterator[Job], settings: dict[str, Any], defaults: dict[str, Any], max_pending: int,
                      return_exceptions: bool) -> Generator[Result | Exception, None, None]:
    batch = _native.create_batch(settings)
    default_id, default_format = defaults.pop("id", None), defaults.pop("format", "search")
    pending_ids: deque[object] = deque()
    yielded_count = 0
    is_input_open, is_full = True, False
    input_error = None
    try:
        while is_input_open or pending_ids:
            is_full = is_full and _native.is_batch_full(batch)
            can_push = is_input_open and not is_full and len(pending_ids) < max_pending
            if (outcome := _native.pop_result(batch, not can_push)) is not None:
                job_id = pending_ids.popleft()
                if isinstance(outcome, Result):
                    outcome.id = job_id
                else:
                    outcome.add_note(f"in the job at index {yielded_count}")
                    if not return_exceptions:
                        raise outcome
                yielded_count += 1
                yield outcome
            elif can_push:
                try:
                    job = next(jobs)
                except Exception as error:  # The jobs that were read before it still get their results.
                    is_input_open = False
                    input_error = None if isinstance(error, StopIteration) else error
                    continue
                if isinstance(job, dict) or isinstance(job, Mapping):  # The first test is faster.
                    operand, options = None, {**job}
                else:
                    operand, options = job, {}
                pending_ids.append(options.pop("id", default_id))
                is_full = _native.push_job(batch, options.pop("format", None) or default_format, operand, options,
                                           defaults)
        if input_error is not None:
            raise input_error
    except BaseException as error:
        vars(error)["next"] = yielded_count
        if isinstance(error, KeyboardInterrupt):
            error.add_note(f"resume with the job at index {yielded_count}")
        raise
    finally:
        _native.cancel_batch(batch)
