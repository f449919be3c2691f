rule explore:
    """Run a game's rules, and store all that they do as a model."""
    input:
        params=plan.params_for("model"),
    output:
        "results/{game}/model.json",
    log:
        "logs/{game}/explore.log",
    wildcard_constraints:
        game=plan.games(lambda game: game.spec.has_model),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" explore {input.params:q} {log:q} {output:q}'


rule derive_exact:
    """Solve a game exactly. The rule's name says by which method."""
    input:
        params=plan.params_for("exact"),
        model=plan.if_any("model"),
    output:
        report(
            "results/{game}/exact.json",
            caption="../report/exact.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/derive_exact.log",
    wildcard_constraints:
        game=plan.solved_by("derive_exact"),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" solve {input.params:q} {log:q} {output:q} {input.model:q}'


use rule derive_exact as solve_lp with:
    log:
        "logs/{game}/solve_lp.log",
    wildcard_constraints:
        game=plan.solved_by("solve_lp"),


use rule derive_exact as solve_dp with:
    log:
        "logs/{game}/solve_dp.log",
    wildcard_constraints:
        game=plan.solved_by("solve_dp"),
