rule check:
    """Check a game by independent routes."""
    input:
        params=plan.params_for("checks"),
        exact="results/{game}/exact.json",
        simulation="results/{game}/simulation.json",
    output:
        report(
            "results/{game}/checks.json",
            caption="../report/checks.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/check.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" check {input.params:q} {log:q} {output:q} {input.exact:q} {input.simulation:q}'


rule judge:
    """Judge a game's published numbers and strategies."""
    input:
        params=plan.params_for("claims"),
        formula=plan.claimed_formula,
        checks="results/{game}/checks.json",
    output:
        report(
            "results/{game}/claims.json",
            caption="../report/claims.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/judge.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" judge {input.params:q} {log:q} {output:q}'
