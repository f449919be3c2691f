"""Reads a Gambit file of either format."""

from oddsbook.frontends.gambit.efg_reader import read_efg
from oddsbook.frontends.gambit.game_file import GameFile
from oddsbook.frontends.gambit.nfg import read_nfg
from oddsbook.frontends.gambit.tokens import Tokens


def read_game(text: str) -> GameFile:
    """The first word tells the format. Raises `BrokenFile`."""
    tokens = Tokens(text.removeprefix("\ufeff"))
    if tokens.next not in ("EFG", "NFG"):
        raise tokens.unexpected("EFG or NFG at the start")
    return read_efg(tokens) if tokens.next == "EFG" else read_nfg(tokens)
