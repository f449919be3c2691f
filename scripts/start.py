"""Starts one job: `start.py STAGE PARAMS LOG PATH...`."""

import sys

if __name__ == "__main__":
    try:
        from oddsbook.pipeline.fork_client import start

        start(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(1)
