"""Stands in for `random` and `numpy.random`. Every draw is made of the three that a `Source` has."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache, partialmethod
from itertools import pairwise
from operator import ge, gt, index, le, lt
from typing import Any, NoReturn

import numpy as np

from oddsbook.frontends.programs.cards import Card, Deck, dealt, in_order, looked_at
from oddsbook.frontends.programs.linear import Linear
from oddsbook.frontends.programs.numbers import divide, exact
from oddsbook.frontends.programs.run import RUN, Signal

MOST_OUTCOMES = 100_000
_LONGEST_SCRIPT = 20_000
_MOST_TALLIED, _MOST_TRIALS = 100, 1000
SORTABLE = {int}, {str}, {bool}
_EXACT = "Uniform draws are, and those from a finite list"


def _whole(weights: Sequence[Any]) -> list[int]:
    scale = math.lcm(*(weight.denominator for weight in weights))
    return [int(weight * scale) for weight in weights]


def _trials(count: Any) -> int:
    if count > _MOST_TRIALS:
        RUN.refuse(f"one draw has more than {_MOST_TRIALS:,} trials")
    return index(count)


def _binomial_weights(count: int, hit: Any, miss: Any) -> Sequence[Any]:
    RUN.work += count
    if {type(hit), type(miss)} <= {int, Fraction}:
        return _whole_binomial_terms(count, *_whole([hit, miss]))
    return _binomial_terms(count, hit, miss)


def _binomial_terms(count: int, hit: Any, miss: Any) -> tuple[Any, ...]:
    return tuple(math.comb(count, k) * hit**k * miss ** (count - k) for k in range(count + 1))


_whole_binomial_terms = lru_cache(maxsize=64)(_binomial_terms)


class Source:
    """Makes the draws of a run, or leaves them open. With `is_eager`, every card is looked at at once."""

    def __init__(self) -> None:
        self.decks: dict[Hashable, Deck] = {}
        self.is_eager = False

    def weight(self, given: Any) -> Any:
        if (weight := exact(looked_at(given))) is None:
            RUN.refuse("the chances of a draw depend on a uniform draw")
        return weight

    def noted(self, draw: Any) -> Any:
        """A source that keeps a script writes the draw there."""
        return draw

    def pick(self, values: Sequence[Any], weights: Sequence[Any] | None = None) -> Any:
        if len(values) > MOST_OUTCOMES:
            RUN.refuse(f"one draw has more than {MOST_OUTCOMES:,} outcomes")
        if weights is None:
            place = RUN.below(len(values), RUN.scripted())
        elif all(type(weight) in (int, Fraction) for weight in weights):
            whole = _whole(weights)
            place = RUN.weighted(whole, sum(whole), RUN.scripted())
        else:  # They hold a formula's parameter.
            place = RUN.weighted([weight / sum(weights) for weight in weights], 1)
        RUN.say(value := values[self.noted(place)])
        return value

    def picks(self, values: Sequence[Any], weights: Sequence[Any] | None, count: int) -> list[Any]:
        """Where their order cannot matter, it draws only how often each value comes up."""
        is_few = RUN.is_unordered and 3 < count <= _MOST_TRIALS and len(values) <= _MOST_TALLIED
        own = (weights or [1] * len(values)) if is_few else []
        if not (own and set(map(type, own)) <= {int, Fraction} and set(map(type, values)) in SORTABLE):
            return [self.pick(values, weights) for _ in range(count)]
        script = None if RUN.script is None else [RUN.scripted() for _ in range(count)]
        drawn = list[Any]()
        for place, weight in enumerate(own):
            times = count - len(drawn)
            if times and (rest := sum(own[place + 1 :])):
                ways = _binomial_weights(times, weight, rest)
                times = RUN.weighted(ways, sum(ways), script.count(place) if script else None)
            drawn += [values[self.noted(place)] for _ in range(times)]
        RUN.say(tuple(drawn))
        return drawn

    def uniform(self) -> Any:
        return Linear.uniform()

    def deal(self, items: Sequence[Any], count: int) -> list[Any]:
        cards = dealt(items, count, self.decks)
        return list(map(looked_at, cards)) if self.is_eager else cards


class TooLong(Signal):
    """A game that is replayed only in part."""


class Dice(Source):
    """Draws as Python would, and keeps a script of the draws for a run to follow."""

    def __init__(self, seed: int) -> None:
        self.random, self.script = random.Random(seed), list[Any]()
        # The first draws of the game, if they are not left to chance.
        self.opening: Sequence[Any] = ()

    def _drawn(self, draw: Any, fits: Callable[[Any], bool]) -> Any:
        """Where the opening does not fit, the function has left its route, and chance decides."""
        planned = self.opening[len(self.script) : len(self.script) + 1]
        return self.noted(next((own for own in planned if type(own) is type(draw) and fits(own)), draw))

    def weight(self, given: Any) -> Any:
        return given

    def noted(self, draw: Any) -> Any:
        self.script.append(draw)
        if len(self.script) > len(self.opening) + _LONGEST_SCRIPT:
            raise TooLong
        return draw

    def pick(self, values: Sequence[Any], weights: Sequence[Any] | None = None) -> Any:
        places, total = range(len(values)), sum(weights or ())
        place = (
            self.random.choices(places, [float(weight / total) for weight in weights])[0]
            if weights
            else self.random.choice(places)
        )
        return values[self._drawn(place, lambda own: own in places)]

    def uniform(self) -> Any:
        return self._drawn(self.random.random(), lambda own: own < 1)

    def deal(self, items: Sequence[Any], count: int) -> list[Any]:
        ordered, places = in_order(items), self.random.sample(range(len(items)), count)
        places = self._drawn(places, lambda own: len(own) == count and max(own, default=-1) < len(items))
        return [ordered[place] for place in places]


class _Generator:
    """`owner` has the current `source`."""

    def __init__(self, owner: "Generators") -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "seed":
            return lambda *_, **__: RUN.refuse(
                "it seeds its generator in every game", "Seed it once, outside"
            )
        return lambda *_, **__: RUN.refuse(f"`{name}` is not exact", _EXACT)

    def _weights(self, given: Any, count: int) -> list[Any]:
        weights = list(map(self._owner.source.weight, given))
        if len(weights) != count or any(weight < 0 for weight in weights) or not sum(weights) > 0:
            raise ValueError("expected a weight for each outcome, none of them negative and not all 0")
        return weights

    def _choices(self, values: Sequence[Any], weights: Sequence[Any] | None, count: int) -> list[Any]:
        if count and not len(values):
            raise IndexError("Cannot choose from an empty sequence")
        if weights is None and type(values) is not range and set(map(type, values)) in ({int}, {str}):
            values = sorted(values)
            if len(set(values)) < len(values):
                values, weights = map(list, zip(*Counter(values).items(), strict=True))
        elif weights is None and type(values) is not range:
            values = in_order(values)
        return self._owner.source.picks(values, weights, count)

    def _uniform(self, low: Any, high: Any) -> Any:
        return low + (high - low) * self._owner.source.uniform()

    def _binomial(self, count: Any, chance: Any) -> Any:
        count, (hit, miss) = _trials(count), self._weights([chance, 1 - chance], 2)
        return self._owner.source.pick(range(count + 1), _binomial_weights(count, hit, miss))

    def _new(self, *seed: Any, **named: Any) -> Any:
        if any(each is not None for each in (*seed, *named.values())):
            self.seed()
        return self


class PythonRandom(_Generator):
    def random(self) -> Any:
        return self._owner.source.uniform()

    def uniform(self, a: Any, b: Any) -> Any:
        return self._uniform(a, b)

    def randint(self, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    def randrange(self, start: Any, stop: Any = None, step: Any = 1) -> Any:
        if not (values := range(start) if stop is None else range(start, stop, step)):
            raise ValueError("empty range for randrange()")
        return self._owner.source.pick(values)

    def getrandbits(self, k: int) -> Any:
        return self.randrange(2 ** min(k, 60))

    def choice(self, seq: Sequence[Any]) -> Any:
        if isinstance(seq, set | frozenset | dict):
            raise TypeError("expected a sequence")
        return self._choices(seq, None, 1)[0]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = [high - low for low, high in pairwise([0, *cum_weights])]
        own = None if weights is None else self._weights(weights, len(population))
        return self._choices(population, own, index(k))

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        if not isinstance(population, Sequence):
            raise TypeError("Population must be a sequence")
        if counts is not None:
            population = [item for item, count in zip(population, counts, strict=True) for _ in range(count)]
        if not 0 <= k <= len(population):
            raise ValueError("Sample larger than population or is negative")
        if len(population) > MOST_OUTCOMES:
            RUN.refuse(f"one draw has more than {MOST_OUTCOMES:,} outcomes")
        return self._owner.source.deal(population, index(k))

    def shuffle(self, x: Any) -> None:
        for place, card in enumerate(self._owner.source.deal(list(x), len(x))):
            x[place] = looked_at(card) if isinstance(x, np.ndarray) else card

    def binomialvariate(self, n: int = 1, p: Any = Fraction(1, 2)) -> Any:
        return self._binomial(n, p)

    Random = SystemRandom = _Generator._new


def _array(size: Any, draws: Callable[[int], list[Any]], *parameters: Any) -> Any:
    """It owns its data, since no state can be taken of a view."""
    if any(isinstance(each, np.ndarray | list | tuple) for each in parameters):
        RUN.refuse("one draw has an array of parameters", "Draw in a loop")
    if size is None:
        return draws(1)[0]
    RUN.is_unordered &= np.size(size) == 1
    drawn = draws(int(np.prod(size)))
    return np.array(drawn, object if Linear in map(type, drawn) else None).reshape(size).copy()


def _shaped(size: Any, draw: Callable[[], Any], *parameters: Any) -> Any:
    return _array(size, lambda count: [draw() for _ in range(count)], *parameters)


class _Tallied:
    """Uniform draws that are compared once, and then only counted."""

    def __init__(self, draws: Any) -> None:
        self._draws = draws

    def _compared(self, test: Callable[[Any, Any], Any], point: Any) -> Any:
        if type(point) is not Fraction or not 0 < point < 1:
            return test(self._draws, point)
        truths = (RUN.true_uniforms[own.draws[0]] < point for own in self._draws)
        truth = None if RUN.script is None else sum(truths)
        ways = _binomial_weights(_trials(len(self._draws)), point, 1 - point)
        RUN.say(below := RUN.weighted(ways, sum(ways), truth))
        for place, own in enumerate(self._draws if RUN.true_uniforms else ()):
            RUN.intervals[own.draws[0]] = (0, point) if place < below else (point, 1)
        return test(np.arange(len(self._draws)) >= below, 0.5)

    __lt__, __le__, __gt__, __ge__ = map(partialmethod, [_compared] * 4, (lt, le, gt, ge))


class NumPyRandom(_Generator):
    """The module's functions and a `Generator`'s methods."""

    def random(self, size: Any = None) -> Any:
        drawn = _shaped(size, self._owner.source.uniform)
        return _Tallied(drawn) if RUN.is_unordered and size is not None and drawn.ndim == 1 else drawn

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        return _shaped(size, lambda: self._uniform(low, high), low, high)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = None, endpoint: bool = False
    ) -> Any:
        start, stop = (0, low) if high is None else (low, high)
        drawn = _array(
            size, lambda count: self._choices(range(start, stop + endpoint), None, count), start, stop
        )
        return drawn if dtype in (None, int) else np.dtype(dtype).type(drawn)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _shaped(size, lambda: self._binomial(n, p), n, p)

    def geometric(self, p: Any, size: Any = None) -> Any:
        """States are taken in its loop, as in one of the user's."""
        if size is not None or np.ndim(p):
            RUN.refuse("it makes an array of geometric draws", "Draw in a loop")
        if not 0 < p <= 1:
            raise ValueError("p <= 0, p > 1 or p is NaN")
        geometric = 1
        while not self._binomial(1, p):
            geometric += 1
        return geometric

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        def draws(count: int) -> list[Any]:
            good = range(_trials(nsample) + 1)
            ways = [math.comb(ngood, k) * math.comb(nbad, nsample - k) for k in good]
            return self._choices(good, self._weights(ways, len(good)), count)

        return _array(size, draws, ngood, nbad, nsample)

    def multinomial(self, n: Any, pvals: Any) -> Any:
        """The last outcome has the chance that the others leave."""
        counts, rest = list[int](), 1
        for chance in map(self._owner.source.weight, pvals[:-1]):
            counts.append(self._binomial(n - sum(counts), min(1, divide(chance, rest)) if rest > 0 else 0))
            rest -= chance
        return np.array([*counts, n - sum(counts)])

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        values = self._entries(a)
        weights = None if p is None else self._weights(p, len(values))
        if weights and abs(sum(weights) - 1) > Fraction(1, 10**8):
            raise ValueError("probabilities do not sum to 1")
        if replace or size is None:
            drawn = _array(size, lambda count: self._choices(values, weights, count))
            # NumPy's own truth values differ from Python's under `+` and `~`.
            return np.bool_(drawn) if type(drawn) is bool and self is not self._owner.rng else drawn
        if weights:
            RUN.refuse("NumPy's weighted `choice` without replacement has no stated chances")
        cards = iter(self._owner.python.sample(values, int(np.prod(size))))
        return _shaped(size, lambda: looked_at(next(cards)))

    def _entries(self, given: Any) -> Sequence[Any]:
        """As NumPy converts them, except that fractions stay exact."""
        if isinstance(given := looked_at(given), int | np.integer):
            return range(given)
        array = np.asarray([looked_at(item) for item in given])
        if array.ndim != 1:
            RUN.refuse("it draws rows of an array", "Draw an index")
        return list(array.tolist())

    def permutation(self, x: Any) -> Any:
        cards = self._owner.source.deal(values := self._entries(x), len(values))
        return np.fromiter(cards, object, len(cards)) if Card in map(type, cards) else np.array(cards)

    def shuffle(self, x: Any) -> None:
        if isinstance(x, np.ndarray):
            x[:] = list(map(looked_at, self._owner.source.deal(self._entries(x), len(x))))
        else:
            self._owner.python.shuffle(x)

    random_sample = ranf = sample = random
    randint = integers
    default_rng = RandomState = _Generator._new


class _NumPy:
    def __init__(self, generator: NumPyRandom) -> None:
        self.random = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


class Generators:
    def __init__(self) -> None:
        self.source = Source()
        self.python, self.numpy, self.rng = PythonRandom(self), NumPyRandom(self), NumPyRandom(self)
        self._modules = {id(random): self.python, id(np.random): self.numpy, id(np): _NumPy(self.numpy)}
        self._modules |= {
            id(random.Random): self.python.Random,
            id(random.SystemRandom): self.python.Random,
            id(np.random.default_rng): self.numpy.default_rng,
            id(np.random.RandomState): self.numpy.default_rng,
        }

    @property
    def stand_ins(self) -> list[Any]:
        return [*self._modules.values(), self.rng]

    def stand_in(self, thing: Any) -> Any:
        """For a module, a generator or one's method. Any other thing comes back as it is."""
        for owner in thing, getattr(thing, "__self__", None) if callable(thing) else None:
            if isinstance(owner, random.Random | np.random.Generator | np.random.RandomState):
                own = self.python if isinstance(owner, random.Random) else self.numpy
                return own if owner is thing else getattr(own, thing.__name__)
        return self._modules.get(id(thing), thing)
