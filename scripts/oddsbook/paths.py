"""Where the workflow, the templates and the default config are, in a checkout or a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parent.parent
SCRIPTS = HOME / "scripts"
TEMPLATES = HOME / "report"
DEFAULT_CONFIG = HOME / "config" / "config.yaml"
