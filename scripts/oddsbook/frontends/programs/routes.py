"""Finds draws that lead the untouched function along a route through the model, however rare that is."""

import random
from collections.abc import Sequence
from typing import Any

from oddsbook.frontends.programs.cards import PILE, Deck
from oddsbook.frontends.programs.decisions import chosen_by
from oddsbook.frontends.programs.generators import Source
from oddsbook.frontends.programs.linear import room_of
from oddsbook.frontends.programs.machine import Machine, Step
from oddsbook.frontends.programs.run import RUN

# In a narrower share of its size, a draw would go where a float's rounding sends it.
_NARROWEST = 1e-10


class Recorder(Source):
    """Writes the script of a route. `RUN` holds, for each open draw, its place in the script."""

    def __init__(self, machine: Machine, like: Source, chance: random.Random) -> None:
        self.decks, self.is_eager = like.decks, like.is_eager
        self._machine, self._random, self._script = machine, chance, list[Any]()

    def noted(self, draw: Any) -> Any:
        self._script.append(draw)
        return draw

    def uniform(self) -> Any:
        RUN.true_uniforms.append(len(self._script))
        self.noted(self._random.random())
        return super().uniform()

    def deal(self, items: Sequence[Any], count: int) -> list[Any]:
        pile, cards = len(RUN.piles), super().deal(items, count)
        deck = RUN.piles[pile].deck if len(items) > 1 else None
        RUN.true_cards |= {pile * PILE + place: (len(self._script), place) for place in range(count) if deck}
        self.noted(_Deal(len(items), count, deck))
        return cards

    def _choose(self, options: list[Any], player: Any, seen: dict[str, Any]) -> int:
        index = self._machine.choose(options, player, seen)
        return self.noted(index) if len(options) > 1 else index

    def script(self, route: Sequence[Step]) -> list[Any]:
        """It is empty if floats cannot follow the route."""
        done, open_draws = 0, (list[Any](), dict[int, Any]())
        for node, trail, counts in route:
            del self._script[done:]
            RUN.true_uniforms, RUN.true_cards = list(open_draws[0]), dict(open_draws[1])
            with chosen_by(self._choose):
                following, _ = self._machine.step(node, list(trail), list(counts))
            if not self._settle():
                return []
            if not following.trail:
                done, open_draws = len(self._script), self._machine.open_draws()
        return [own.places(self._random) if type(own) is _Deal else own for own in self._script]

    def _settle(self) -> bool:
        """Gives the open draws values that fit all that the last step found out, if there are any."""
        for key, number in RUN.classes.items():
            position, place = RUN.true_cards[key]
            self._script[position].classes[place] = number
        for draw, position in enumerate(RUN.true_uniforms):
            if draw not in RUN.retired:
                low, high = map(float, room_of(draw))
                if high - low <= high * _NARROWEST:
                    return False
                self._script[position] = self._random.uniform(low, high)
        return True


class _Deal:
    """So many cards of a deck. `classes` has the class of each that was looked at, by its place."""

    def __init__(self, size: int, count: int, deck: Deck | None) -> None:
        self._size, self._count, self._deck, self.classes = size, count, deck, dict[int, int]()

    def places(self, chance: random.Random) -> list[int]:
        rest, chosen = chance.sample(range(self._size), self._size), {}
        for place, number in self.classes.items():
            assert self._deck
            chosen[place] = next(index for index in rest if self._deck.class_of[index] == number)
            rest.remove(chosen[place])
        return [chosen[place] if place in chosen else rest.pop() for place in range(self._count)]
