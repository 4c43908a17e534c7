"""Gives the programs under test two PoCL devices. $MINSALT_TEST_DEVICES names two others."""
import os
import pathlib

from program import MINSALT

DEVICE_IDS = os.environ.get("MINSALT_TEST_DEVICES", "opencl:0,opencl:1").split(",")
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors",
        "POCL_DEVICES": "pthread pthread",
        "POCL_CACHE_DIR": str(pathlib.Path(MINSALT).parent.parent / "pocl-cache")}
os.environ.update(POCL)
