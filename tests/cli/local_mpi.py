"""Starts ranks on this machine alone. As a script, it takes mpirun's arguments."""
import os
import sys

MPIRUN = ["mpirun", "--quiet", "--oversubscribe", "--bind-to", "none"]
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    # Open MPI unloads its plug-ins without freeing what they allocated.
    "ASAN_OPTIONS": "detect_leaks=0",
}

if __name__ == "__main__":
    os.execvpe(MPIRUN[0], MPIRUN + sys.argv[1:], ENVIRONMENT)
