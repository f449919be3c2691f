"""Storm, the probabilistic model checker, on the three benchmark games."""

import tempfile
from fractions import Fraction
from pathlib import Path

from benchmarks.measure import Answer, Work


def _chutes(squares: int) -> str:
    def landing(square: str) -> str:
        return f"(mod({square},100)=0 ? 0 : (mod({square},13)=0 ? max({square}-20,0) : {square}))"

    def die(sides: int) -> str:
        rolls = " + ".join(f"1/{sides}:(s'={landing(f's+{roll}')})" for roll in range(1, sides + 1))
        return f"[d{sides}] s<{squares} -> {rolls};"

    return f"""mdp
        module board s : [0..{squares + 6}] init 0; {die(4)} {die(6)} [end] s>={squares} -> true; endmodule
        label "done" = s>={squares};
        rewards [d4] true : 1; [d6] true : 1; endrewards"""


def _dice_duel(turns: int) -> str:
    def move(pawn: str) -> str:
        rolls = " + ".join(f"1/6:(left'=left-1)&({pawn}'={pawn}+{roll})" for roll in range(1, 7))
        return f"[move_{pawn}] left>0 -> {rolls};"

    def reward(pawn: str, other: str) -> str:
        covered = " + ".join(f"max(0,min({roll},{other}-{pawn}))" for roll in range(1, 7))
        return f"[move_{pawn}] true : ({covered})/6;"

    return f"""mdp
        module duel
            left : [0..{turns}] init {turns}; r : [0..{6 * turns}] init 0; b : [0..{6 * turns}] init 0;
            {move("r")} {move("b")} [end] left=0 -> true;
        endmodule
        label "done" = left=0;
        rewards {reward("r", "b")} {reward("b", "r")} endrewards"""


def _red_black(each: int) -> str:
    return f"""mdp
        module deck
            r : [0..{each}] init {each}; b : [0..{each}] init {each}; over : bool init false;
            [draw] !over & r+b>0 -> r/(r+b):(r'=max(r-1,0)) + b/(r+b):(b'=max(b-1,0));
            [stop] !over & r+b>0 -> (over'=true)&(r'=0)&(b'=0);
            [end] r+b=0 -> true;
        endmodule
        label "done" = r+b=0;
        rewards [draw] r+b>0 : (r-b)/(r+b); endrewards"""


_MODELS = {"chutes": _chutes, "dice_duel": _dice_duel, "red_black": _red_black}


def exact(name: str, size: int, goal: str) -> Work:
    import stormpy

    def work() -> Answer:
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path(scratch) / "game.nm").write_text(_MODELS[name](size))
            program = stormpy.parse_prism_program(str(path))
        properties = stormpy.parse_properties(f'R{goal}=? [F "done"]', program)
        model = stormpy.build_model[stormpy.numbers.Rational](program, properties)
        result = stormpy.model_checking(model, properties[0], only_initial_states=True)
        return Answer(Fraction(str(result[model.initial_states[0]]).split()[0]))

    return work
