"""The process that runs the command line. What is set here would be rude of a library."""

import gc
import os


def main() -> None:
    # Left alone, OpenBLAS's idle threads spin for a tenth of a second after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(20_000)  # loading makes many objects and no garbage
    # Once it has freed a block this large, glibc keeps NumPy's scratch memory for the next array.
    # Otherwise it hands it back each time, and a tenth of a build goes on page faults.
    bytes(30 << 20)
    from voxelife.cli import app

    app.main()


if __name__ == "__main__":
    main()
