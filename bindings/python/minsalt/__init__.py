"""Finds the least salt whose hash meets a condition.

>>> import minsalt
>>> minsalt.search("hello{salt}", zero_bits=16).salt
60067
"""
from . import _native
from ._batch import Job, search_many
from ._info import Device, Option, list_backends, list_devices, list_formats, list_options
from ._results import Hit, Progress, Result, Verification
from ._search import OptionValue, get_partial_result, search, verify

__version__: str = _native.get_version()

__all__ = ["Device", "Hit", "Job", "Option", "OptionValue", "Progress", "Result", "Verification", "get_partial_result",
           "list_backends", "list_devices", "list_formats", "list_options", "search", "search_many", "verify"]
