rule sweep_part:
    """Solve and check a run of a sweep's points."""
    input:
        order=plan.order_for("sweep"),
    output:
        temp("results/{game}/pieces/sweep-{piece}.json"),
    log:
        "logs/{game}/sweep-{piece}.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/sweep.py" {input.order:q} {log:q} {output:q}'


rule sweep:
    """Join a sweep's parts."""
    input:
        order=plan.order_for("sweep"),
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
        mem_mb=2000,
        runtime=10,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/sweep.py" {input.order:q} {log:q} {output.record:q} {input.parts:q}'
