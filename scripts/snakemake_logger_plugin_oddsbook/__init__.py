"""`snakemake --logger oddsbook`: the short display of `oddsbook run`.

Every start of Snakemake imports this package, so it imports Oddsbook only when it is used.
"""

import os
import sys
from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from oddsbook.pipeline.display import Display
        from oddsbook.support.paths import BRIEF_VARIABLE

        # These options ask Snakemake for more output, or for less.
        options = ("dryrun", "quiet", "verbose", "printshellcmds", "debug_dag", "show_failed_logs")
        self.display = None
        if not any(getattr(self.common_settings, option) for option in options):
            self.display = Display(self.format)
            os.environ[BRIEF_VARIABLE] = "1"

    def emit(self, record: LogRecord) -> None:
        if self.display:
            self.display.follow(record)
        elif text := self.format(record):
            print(text, file=sys.stdout if self.common_settings.stdout else sys.stderr, flush=True)

    def close(self) -> None:
        if self.display:
            self.display.close()
        super().close()
