"""Imports each stage's code once for all the jobs of a local build."""

import json
import sys

from oddsbook.pipeline.fork_server import Preload, serve

if __name__ == "__main__":
    serve([Preload(*preload) for preload in json.loads(sys.argv[1])])
