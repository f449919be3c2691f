rule sweep:
    """Solve and check a sweep's points in parts, and join the parts."""
    input:
        params=plan.params_for("sweep"),
        parts=plan.sweep_parts,
    output:
        record="results/{game}/sweep.json",
        table=report(
            "results/{game}/sweep.csv",
            caption="../report/sweep.rst",
            category="{game}",
            subcategory="Tables",
        ),
    log:
        "logs/{game}/sweep.log",
    wildcard_constraints:
        game=plan.games(lambda game: game.sweep),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.joining.megabytes,
        runtime=needs.joining.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" sweep {input.params:q} {log:q} {output.record:q} {input.parts:q}'


use rule sweep as sweep_part with:
    input:
        params=plan.params_for("sweep"),
        parts=[],
    output:
        record=temp("results/{game}/pieces/sweep-{piece}.json"),
    log:
        "logs/{game}/sweep-{piece}.log",
    resources:
        mem_mb=needs.sweeping.megabytes,
        runtime=needs.sweeping.minutes,
