"""Starts one job: `start.py STAGE ORDER LOG PATH...`."""

import sys

from oddsbook.pipeline.starting import start

if __name__ == "__main__":
    start(*sys.argv[1:])
