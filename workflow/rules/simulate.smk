rule simulate:
    """Play a game whose trials fit one shard."""
    input:
        order=plan.order_for("simulation"),
        policy=plan.policy,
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
        mem_mb=2000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/simulate.py" {input.order:q} {log:q} {output:q} {input.policy:q}'


rule simulate_shard:
    """Play one shard of a long simulation."""
    input:
        order=plan.order_for("simulation"),
        policy=plan.policy,
    output:
        temp("results/{game}/pieces/simulation-{piece}.json"),
    log:
        "logs/{game}/simulate-{piece}.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/simulate.py" {input.order:q} {log:q} {output:q} {input.policy:q}'


rule join_shards:
    """Add up the shards' exact tallies."""
    input:
        order=plan.order_for("simulation"),
        shards=plan.shard_files,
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
        game=plan.sharded(True),
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/simulate.py" {input.order:q} {log:q} {output:q} {input.shards:q}'
