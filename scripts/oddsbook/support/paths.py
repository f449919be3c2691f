"""Where the workflow, the templates and the default config are, in a checkout or a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent.parent
SCRIPTS = HOME / "scripts"
TEMPLATES = HOME / "report"
# Jinja's own delimiters clash with LaTeX's braces and with pandoc's {#anchors}.
TEMPLATE_DELIMITERS = ("<%", "%>", "<<", ">>", "<#", "#>")
DEFAULT_CONFIG = HOME / "config" / "config.yaml"
# In a build's folder.
RESULTS = Path("results")
STATE = Path(".snakemake/oddsbook")
OWN_FIGURES = STATE / "figures"
# An empty file in the folder of a game whose rules take something from outside.
HAS_INPUTS = ".has-inputs"
# `oddsbook run` names the config here, because Snakemake's own reader refuses some that are fine.
CONFIG_VARIABLE = "ODDSBOOK_CONFIG"
# The build's temporary folder, which its jobs share.
SCRATCH_VARIABLE = "ODDSBOOK_SCRATCH"
# Set by the short display, and by `--watch` to the file that lists what a build has read.
BRIEF_VARIABLE = "ODDSBOOK_BRIEF"
WATCH_VARIABLE = "ODDSBOOK_WATCH"
