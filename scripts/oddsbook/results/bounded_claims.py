"""The verdict on a claimed strategy in a game with proved digits."""

from oddsbook.check.bounds import claim_bounds, prove_bounds
from oddsbook.model import graphs
from oddsbook.model.model import ClaimedStrategy, Refusal
from oddsbook.model.solved import Play, Solved
from oddsbook.model.strategy import against, chain_under
from oddsbook.results.verdicts import Verdict


def judge_bounded(solved: Solved, claim: ClaimedStrategy, digits: int, reply: Play | None = None) -> Verdict:
    """Bounds can prove a loss, but never that there is none. With a stored `reply`, no solver is needed."""
    model, game = solved.model, against(solved.model, solved.strategy, claim)
    if model.seats == 1:
        chain = chain_under(model, solved.strategy.with_claim(model, claim))
        if not graphs.can_reach(graphs.links(chain), chain.is_over).all():
            return Verdict("suboptimal", {"may_never_end": True})
    if reply is None:
        from oddsbook.solve.bounds.strategies import bounded_play

        try:
            reply = bounded_play(game, digits)
        except Refusal:
            return Verdict(
                "unjudged", reason="against it, play can go on paying for ever, so it has no total."
            )
    prove_bounds(game, reply)
    value, loss = claim_bounds(solved, claim.player, reply)
    figures = {
        "value_bounds": [value.low, value.high],
        "loss_bounds": [loss.low, loss.high],
        "certificate": reply,
    }
    return Verdict("suboptimal" if loss.low else "consistent", figures)
