rule derive_exact:
    """Derive a game's answer by counting."""
    input:
        order=plan.order_for("exact"),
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
        mem_mb=2000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/solve.py" {input.order:q} {log:q} {output:q}'


rule solve_lp:
    """Solve a game by exact linear programming."""
    input:
        order=plan.order_for("exact"),
    output:
        report(
            "results/{game}/exact.json",
            caption="../report/exact.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/solve_lp.log",
    wildcard_constraints:
        game=plan.solved_by("solve_lp"),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/solve.py" {input.order:q} {log:q} {output:q}'


rule solve_dp:
    """Solve a game by exact dynamic programming."""
    input:
        order=plan.order_for("exact"),
    output:
        report(
            "results/{game}/exact.json",
            caption="../report/exact.rst",
            category="{game}",
            subcategory="Results",
        ),
    log:
        "logs/{game}/solve_dp.log",
    wildcard_constraints:
        game=plan.solved_by("solve_dp"),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/solve.py" {input.order:q} {log:q} {output:q}'
