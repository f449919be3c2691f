rule formula:
    """Find and prove a game's answer as a function of one parameter."""
    input:
        params=plan.params_for("formula"),
        checks="results/{game}/checks.json",
    output:
        report(
            "results/{game}/formula.json",
            caption="../report/formula.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/formula.log",
    wildcard_constraints:
        game=plan.games(lambda game: game.formula),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" formula {input.params:q} {log:q} {output:q}'
