"""Puts the entry scripts in the wheel. As a source, `scripts` would take the packages in it along."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EntryScripts(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":
            for script in Path(self.root, "scripts").glob("*.py"):
                build_data["force_include"][str(script)] = f"oddsbook/bundle/scripts/{script.name}"
