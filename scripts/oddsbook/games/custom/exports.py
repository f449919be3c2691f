"""The policy table and the rules file."""

from typing import cast

from oddsbook.decimals import plain_decimal
from oddsbook.games.custom.certificate import policy_table
from oddsbook.games.custom.spec import CustomSpec
from oddsbook.rational import to_text
from oddsbook.sheets import csv_bytes
from oddsbook.stored import StoredGame


def files(game: StoredGame) -> dict[str, bytes]:
    rows = (
        [
            row.number,
            row.label,
            row.is_reached,
            move.name,
            move.is_best,
            to_text(move.worth),
            plain_decimal(move.worth),
        ]
        for row in policy_table(game.solution)
        for move in row.moves
    )
    return {
        "policy.csv": csv_bytes(["number", "state", "reached", "move", "best", "exact", "decimal"], rows),
        "rules.py": cast(CustomSpec, game.spec).source.encode(),
    }
