"""The process behind `simplifying`. It is run by path, so that it imports only sympy."""

import faulthandler
import pickle
import sys

if __name__ == "__main__":
    # This ends the process even if its parent is gone.
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    import sympy

    question = pickle.load(sys.stdin.buffer)  # noqa: S301 (from the parent process)
    pickle.dump(sympy.simplify(question), sys.stdout.buffer)
