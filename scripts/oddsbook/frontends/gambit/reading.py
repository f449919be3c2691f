"""Reads a Gambit file of either format."""

import sys
from dataclasses import replace

from oddsbook.config.gambit import GambitSpec
from oddsbook.config.matrix import Matrix
from oddsbook.exact.rational import to_fmpq
from oddsbook.frontends.gambit.efg_reader import read_efg
from oddsbook.frontends.gambit.game_file import MOST_NODES, GameFile
from oddsbook.frontends.gambit.nfg import read_nfg, strategic_form
from oddsbook.frontends.gambit.rounding import without_float_noise
from oddsbook.frontends.gambit.tokens import BrokenFile, Tokens
from oddsbook.frontends.trees import unfold
from oddsbook.model.model import Model
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import collector_paused


def read_game(text: str) -> GameFile:
    """The first word tells the format. Raises `BrokenFile`."""
    tokens = Tokens(text.removeprefix("\ufeff"))
    if tokens.next not in ("EFG", "NFG"):
        raise tokens.unexpected("EFG or NFG at the start")
    return read_efg(tokens) if tokens.next == "EFG" else read_nfg(tokens)


def _matrix_model(matrix: Matrix, players: tuple[str, ...]) -> Model:
    payoffs = {
        (row, column): tuple(map(to_fmpq, cell)) for row in matrix for column, cell in matrix[row].items()
    }
    return strategic_form(players, [tuple(matrix), tuple(next(iter(matrix.values())))], payoffs)


def gambit_model(spec: GambitSpec) -> Model:
    if spec.matrix:
        return _matrix_model(spec.matrix, tuple(spec.players or ("Row", "Column")))
    with collector_paused():
        try:
            file = read_game(spec.source)
        except BrokenFile as fault:
            raise OddsbookError(f"{spec.file}, {fault}.") from None
        description = "\n\n".join(filter(None, [file.title, file.comment]))
        remarks = [f"The chance {decimal} is read as {meant}." for decimal, meant in file.rounded.items()]
        model = without_float_noise(replace(file.model, description=description, remarks=remarks))
        for remark in model.remarks:
            print(f"Warning: {spec.file}: {remark}", file=sys.stderr)
        if not file.sights:
            return model
        tree = unfold(model, lambda state, _: file.sights[state], lambda name: (name, {}), MOST_NODES + 1)
        return tree.model
