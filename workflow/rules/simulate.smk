rule simulate:
    """Play a game: whole, or in shards whose exact tallies are then added up."""
    input:
        params=plan.params_for("simulation"),
        sources=plan.policy,
    output:
        report(
            "results/{game}/simulation.json",
            caption="../report/simulation.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/simulate.log",
    wildcard_constraints:
        game=plan.sharded(False),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.playing.megabytes,
        runtime=needs.playing.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" simulate {input.params:q} {log:q} {output:q} {input.sources:q}'


use rule simulate as simulate_shard with:
    output:
        temp("results/{game}/pieces/simulation-{piece}.json"),
    log:
        "logs/{game}/simulate-{piece}.log",
    wildcard_constraints:
        game=plan.sharded(True),


use rule simulate as join_shards with:
    input:
        params=plan.params_for("simulation"),
        sources=plan.shard_files,
    wildcard_constraints:
        game=plan.sharded(True),
    resources:
        mem_mb=needs.joining.megabytes,
        runtime=needs.joining.minutes,
